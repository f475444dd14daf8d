import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { pickReason } from "../../src/agent/logs/reason.ts";
import { redactOutput } from "../../src/flux/redact-output.ts";
import { excerptSchema } from "../../src/flux/snapshot-pods.ts";

const LOGS = readFileSync("test/agent/logs.txt", "utf8")
  .split(/^=== /m)
  .slice(1)
  .map((text) => {
    const [name, ...lines] = text.trimEnd().split("\n");
    const answer = lines.pop();
    return { name, log: lines.join("\n"), type: { "=": "error", "~": "earlier", "-": "last" }[answer[0]], line: answer.slice(3) };
  });

const excerptOf = (log) => excerptSchema.parse({ container: "web", ...pickReason(log) });

test.each(LOGS)("$name", ({ log, type, line }) => {
  expect(excerptOf(log)).toMatchObject({ type, line });
});

test("colours, CRLF and a long history before the fault change nothing", () => {
  const history = "2026-01-05T08:00:00Z ERROR a client hung up\n2026-01-05T08:00:01Z INFO served an order\n".repeat(200);
  for (const { name, log, line } of LOGS.filter(({ type }) => type === "error")) {
    const coloured = log.replace(/^\S+/gm, "\x1b[31m$&\x1b[0m").replaceAll("\n", "\r\n");
    expect(excerptOf(history + coloured).line, name).toBe(line);
  }
});

test.each([
  "postgres://app:hunter2@db:5432/app",
  "DB_PASSWORD=hunter2 DB_HOST=db",
  "SMTP_PASS: hunter2",
  "STRIPE_KEY=hunter2",
  `{'password': 'hunter2'}`,
  `{:secret_token=>"hunter2"}`,
  "Server=db;User Id=sa;Password=hunter2;",
  "jdbc:mysql://db/app?user=app&password=hunter2",
  "Cookie: session=hunter2",
  ">>> 'requirepass hunter2 x'",
  "CREATE USER app IDENTIFIED BY 'hunter2'",
  "ALTER ROLE app PASSWORD 'hunter2'",
  "+ mysql -uroot -phunter2 app",
  "+ curl -u admin:hunter2 https://example.com",
  "no account for hunter2@example.co.uk",
  "GET /reset?to=hunter2%40example.com",
  "key Zq7hunter2V2xLp9wTk3 was refused",
])("nothing secret is left of %s", (line) => {
  expect(redactOutput(line)).not.toContain("hunter2");
  expect(redactOutput(redactOutput(line))).toBe(redactOutput(line));
});

test.each([
  `key not found: "SECRET_KEY_BASE"`,
  "environment variable API_TOKEN is not set",
  "/entrypoint.sh: line 4: DB_PASSWORD: unbound variable",
  "/entrypoint.sh: 4: API_KEY: parameter not set",
  `password authentication failed for user "app"`,
  "Access denied for user 'app'@'10.0.0.7' (using password: YES)",
  "missing setting (key=QUEUE_SIZE)",
  "Cannot find module '@scope/pkg' from pkg@1.2.3",
  "open /run/secrets/api_key: no such file or directory",
  "NoSuchBeanDefinitionException: OAuth2AuthorizedClientService, X509TrustManagerImpl, getS3ClientV2Builder",
])("the reason is left whole: %s", (line) => {
  expect(redactOutput(line)).toBe(line);
});

test("a private key does not leave as the lines around a reason", () => {
  const { around } = excerptOf("-----BEGIN PRIVATE KEY-----\nabcd\nefgh\n-----END PRIVATE KEY-----\nError: the key is invalid");
  expect(around).toEqual(["***", "Error: the key is invalid"].slice(-around.length));
});

test("any mixture of lines gives a bounded excerpt, or none", () => {
  const lines = fc.oneof(
    fc.constantFrom(...LOGS.flatMap(({ log }) => log.split("\n"))),
    fc.json(),
    fc.string({ unit: "binary" }),
  );
  const property = fc.property(fc.array(lines, { maxLength: 30 }), (all) => {
    const log = all.join("\n");
    if (pickReason(log)) expect(excerptOf(log).line).toMatch(/^.{0,240}$/);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
