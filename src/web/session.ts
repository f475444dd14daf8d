import type { Context } from "hono";
import { deleteCookie, getSignedCookie, setSignedCookie } from "hono/cookie";
import { hubFor, tokenOf } from "../api/access.ts";
import { bearerOf, checkToken, tokensOf } from "../api/auth.ts";
import type { Token } from "../api/tokens.ts";
import { hubOf } from "../hub/hub.ts";
import { hmac, isValidLink } from "../hub/links.ts";
import type { Session } from "../hub/sign-outs.ts";
import { DAY_MS } from "../incident/time.ts";
import { configOf } from "../worker-config.ts";
import type { WebEnv } from "./layout.tsx";

const COOKIE = "holdup";
const LASTS_MS = 30 * DAY_MS;

/** The cookie is signed with the token that was given, and does not hold it. It allows what that token does, and ends with it. */
export async function signIn(c: Context<WebEnv>, name: string): Promise<void> {
  const secure =
    c.req.url.startsWith("https:") || Boolean(configOf(c.env).publicUrl?.startsWith(`https://${c.req.header("host")}`));
  const options = { httpOnly: true, sameSite: "Lax", secure, maxAge: LASTS_MS / 1000 } as const;
  await setSignedCookie(c, COOKIE, `${Date.now() + LASTS_MS} ${name}`, tokenOf(c).secret, options);
}

async function readCookie(c: Context<WebEnv>): Promise<(Session & { name: string; token: Token }) | undefined> {
  for (const token of tokensOf(c.env)) {
    const [value, expires, name] = /^(\d+) (.+)$/s.exec((await getSignedCookie(c, token.secret, COOKIE)) || "") ?? [];
    if (value && name && Number(expires) > Date.now())
      return { id: hmac(token.secret, `session ${value}`), endsAt: Number(expires), name, token };
  }
  return undefined;
}

/** The Hub remembers the session, so that a copy of its cookie stops working too. */
export async function signOut(c: Context<WebEnv>): Promise<void> {
  deleteCookie(c, COOKIE);
  const cookie = await readCookie(c);
  if (cookie) await hubOf(c.env).signOut({ id: cookie.id, endsAt: cookie.endsAt });
}

/** A proxy that signs people in gives a token for them, and says who they are. Any other bearer token is not Holdup's. */
async function vouchedFor(c: Context<WebEnv>): Promise<string | undefined> {
  const given = bearerOf(c);
  if (
    !given ||
    !(await checkToken(c, given).then(
      () => true,
      () => false,
    ))
  )
    return undefined;
  return c.req.header("x-forwarded-email")?.slice(0, 100) || "Somebody on the web";
}

/** The name of whoever is signed in. Their token becomes this request's. */
export async function signedInAs(c: Context<WebEnv>): Promise<string | undefined> {
  const cookie = await readCookie(c);
  if (!cookie || (await hubOf(c.env).isSignedOut({ id: cookie.id, endsAt: cookie.endsAt }))) return vouchedFor(c);
  c.set("token", cookie.token);
  return cookie.name;
}

/**
 * Says whether the request's address is a signed link to an incident. The request then reads with the token that made
 * the link, unless whoever is signed in can see the incident anyway.
 */
export async function followLink(c: Context<WebEnv>, id: string): Promise<boolean> {
  const signer = tokensOf(c.env).find(({ secret }) => isValidLink(secret, id, c.req.query(), Date.now()));
  if (!signer) return false;
  if (
    c.get("token") &&
    (await hubFor(c)
      .incident(id)
      .then(Boolean, () => false))
  )
    return true;
  c.set("token", { ...signer, access: "read", link: true });
  return true;
}
