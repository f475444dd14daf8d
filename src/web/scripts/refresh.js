// Keeps a page current. It asks the server for the same page again, and changes only what differs.
import { Idiomorph } from "./idiomorph.js";

const ANSWER_WITHIN_MS = 10_000;
/** A tab that nobody looks at shows only its title. */
const HIDDEN_SLOWER_BY = 4;

const content = document.getElementById("content");
const warning = document.getElementById("stale");
const everyMs = Number(content?.dataset.refresh) * 1000;

const callbacks = {
  // A form keeps what was typed into it, and a list that was unfolded stays so.
  beforeNodeMorphed: (node) => !node.hasAttribute?.("data-kept"),
  beforeAttributeUpdated: (name) => name !== "open",
};

/** All that the page says, but for the time of its update. */
const shownText = () => [...content.querySelectorAll(":scope > :not(.updated)")].map((part) => part.textContent).join();

/** Gives the reason if it could not. */
async function update() {
  const headers = { accept: "text/html", "holdup-refresh": "1" };
  const response = await fetch(location.href, { headers, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("#content[data-refresh]");
  if (!fresh) return page.querySelector(".sign-in") ? "signed-out" : "failed";
  const before = shownText();
  Idiomorph.morph(content, [...fresh.childNodes], { morphStyle: "innerHTML", callbacks });
  // The notice of an act tells how things stood then.
  if (shownText() !== before) document.getElementById("notice")?.remove();
  document.title = page.title;
  // An incident that was merged leads to its survivor.
  if (response.redirected) history.replaceState(null, "", response.url);
}

/** The warning is a live region, so it is rewritten only when its reason changes. */
function warn(reason = "") {
  if (reason === warning.dataset.reason) return;
  // In the background the title is all that shows. The next update replaces it.
  if (reason && !warning.dataset.reason) document.title = `Not updated: ${document.title}`;
  warning.dataset.reason = reason;
  const text = document.getElementById(`stale-${reason}`)?.content.cloneNode(true);
  text?.querySelector("time").replaceWith(content.querySelector(".updated time").cloneNode(true));
  warning.replaceChildren(text ?? "");
}

let timer;
let busy = false;

async function refresh() {
  if (busy) return;
  busy = true;
  clearTimeout(timer);
  warn(await update().catch(() => "no-answer"));
  busy = false;
  timer = setTimeout(refresh, document.hidden ? everyMs * HIDDEN_SLOWER_BY : everyMs);
}

/** Each act's address fills its form in from the query, so signing in again leads back to what was typed. */
function keepTyped({ target }) {
  const form = content.querySelector("form[data-kept][method=post]");
  if (!form || !target.matches("a")) return;
  target.search = new URLSearchParams({ next: `${location.pathname}?${new URLSearchParams(new FormData(form))}` });
}

/** A browser can bring a page back as it was left: old, and with the choice that led away from it. */
function comeBack({ persisted }) {
  if (!persisted) return;
  for (const form of content.querySelectorAll("form[method=get]")) form.reset();
  refresh();
}

if (content) {
  warning.addEventListener("click", keepTyped);
  addEventListener("pageshow", comeBack);
  timer = setTimeout(refresh, everyMs);
  document.addEventListener("visibilitychange", () => document.hidden || refresh());
  addEventListener("online", refresh);
}
