import type { Context } from "hono";
import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Env } from "../durable/env.ts";
import { VERSION } from "../incident/version.ts";
import { configOf } from "../worker-config.ts";
import { refreshSecondsOf, StaleWarnings, Updated } from "./freshness.tsx";
import { takeNotice } from "./notice.ts";

export type WebEnv = { Bindings: Env; Variables: { user: string | undefined } };
export type Html = Response | Promise<Response>;

const SECTIONS = [
  ["/", "Now"],
  ["/commits", "Commits"],
  ["/history", "History"],
  ["/digest", "Digest"],
  ["/silences", "Silences"],
  ["/clusters", "Clusters"],
] as const;

export function zoneOf(c: Context<WebEnv>): string {
  return configOf(c.env).policy.timeZone;
}

/** The first part of the page's path, such as `/clusters`. */
function sectionOf(c: Context<WebEnv>): string {
  return `/${c.req.path.split("/")[1]}`;
}

function Navigation({ section }: { section: string }): JSX.Element {
  return (
    <>
      <nav aria-label="Main">
        {SECTIONS.map(([href, label]) => (
          <a href={href} aria-current={href === section ? "page" : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <form method="post" action="/sign-out">
        <button type="submit" class="quiet">
          Sign out
        </button>
      </form>
    </>
  );
}

/** A page that does not change by itself: signing in, or an error. */
export function stillPage(c: Context<WebEnv>, title: string, body: Child, status = 200): Html {
  const notice = takeNotice(c);
  const html = (
    <>
      {raw("<!doctype html>")}
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>{title} · Holdup</title>
          <link rel="icon" href="/assets/icon.svg" />
          <link rel="stylesheet" href="/assets/style.css" />
          <script src="/assets/buttons.js" defer />
          <script src="/assets/refresh.js" type="module" />
        </head>
        <body>
          <a class="skip" href="#main">
            Skip to the content
          </a>
          <header>
            <a class="brand" href="/">
              <img src="/assets/icon.svg" alt="" width="22" height="22" />
              Holdup
            </a>
            {c.var.user && <Navigation section={sectionOf(c)} />}
          </header>
          <main id="main">
            {notice && (
              <p class="notice card none" id="notice" role="status">
                {notice}
              </p>
            )}
            {body}
          </main>
          {c.var.user && <footer class="soft">Holdup {VERSION}</footer>}
        </body>
      </html>
    </>
  );
  return c.html(html, status as ContentfulStatusCode);
}

/** A page that keeps itself current, but for the elements that have `data-kept`. */
export function page(c: Context<WebEnv>, title: string, body: Child, status = 200): Html {
  const current = (
    <>
      <div id="content" data-refresh={refreshSecondsOf(sectionOf(c))}>
        {body}
        <Updated zone={zoneOf(c)} />
      </div>
      <StaleWarnings signIn={`/sign-in?${new URLSearchParams({ next: c.req.path + new URL(c.req.url).search })}`} />
    </>
  );
  return stillPage(c, title, current, status);
}
