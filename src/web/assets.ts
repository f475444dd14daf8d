import { Hono } from "hono";
import style from "./style.css";

const COPY_SCRIPT = `for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.previousElementSibling.textContent);
    button.textContent = "Copied";
    setTimeout(() => { button.textContent = "Copy"; }, 2000);
  });
}
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#d1342f"/><path d="M9 7v10M15 7v10" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>`;

export const assets = new Hono();

for (const [name, type, text] of [
  ["style.css", "text/css", style],
  ["copy.js", "text/javascript", COPY_SCRIPT],
  ["icon.svg", "image/svg+xml", ICON],
] as const) {
  assets.get(`/assets/${name}`, (c) =>
    c.body(text, 200, { "content-type": `${type}; charset=utf-8`, "cache-control": "public, max-age=600" }),
  );
}
