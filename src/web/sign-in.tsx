import { type Context, Hono } from "hono";
import { checkToken } from "../api/auth.ts";
import { asProblem } from "../api/http.ts";
import { page, type WebEnv } from "./layout.tsx";
import { Field } from "./parts.tsx";
import { signIn, signOut } from "./session.ts";

/** Only a path of this site is followed after signing in. */
function localPath(path: unknown): string {
  return typeof path === "string" && /^\/(?![/\\])[\x21-\x7e]{0,2000}$/.test(path) ? path : "/";
}

export function signInPage(c: Context<WebEnv>, next: unknown, error?: string, status = 200): Response | Promise<Response> {
  const body = (
    <form class="sign-in card" method="post" action="/sign-in">
      <h1>Sign in</h1>
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      <input type="hidden" name="next" value={localPath(next)} />
      <Field label="Token" name="token" type="password" required autofocus autocomplete="current-password" />
      <Field label="Your name, for timelines (optional)" name="name" maxlength={100} autocomplete="name" />
      <button type="submit">Sign in</button>
      <p class="soft">
        The token is the value of <code>HOLDUP_API_TOKEN</code>. <code>holdup serve</code> says where it keeps the one that it
        made.
      </p>
    </form>
  );
  return page(c, "Sign in", body, status);
}

export const signInRoutes = new Hono<WebEnv>();

signInRoutes.get("/sign-in", (c) => signInPage(c, c.req.query("next")));

signInRoutes.post("/sign-in", async (c) => {
  const { token, name, next } = await c.req.parseBody();
  const problem = await checkToken(c, String(token ?? "").trim()).then(() => undefined, asProblem);
  if (problem) return signInPage(c, next, problem.message, problem.status);
  await signIn(
    c,
    String(name ?? "")
      .trim()
      .slice(0, 100)
      .toWellFormed() || "Somebody on the web",
  );
  return c.redirect(localPath(next), 303);
});

signInRoutes.post("/sign-out", (c) => {
  signOut(c);
  return c.redirect("/sign-in", 303);
});
