/** Text from a cluster must not move the cursor, set the window's title, or change the order in which a line is shown. */
const CONTROLS = /[^\P{Cc}\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/**
 * GitHub's runner obeys a line that starts with `::` or holds `##[`, on either stream. They are broken up everywhere,
 * since a container or a script between the runner and Holdup can hide that it is there.
 */
function harmless(text: string): string {
  return text
    .replace(CONTROLS, " ")
    .replace(/^([^\S\n]*):(?=:)/gm, "$1: ")
    .replaceAll("##[", "## [");
}

export function say(...lines: string[]): void {
  console.log(harmless(lines.join("\n")));
}

export function warn(text: string): void {
  console.error(harmless(text));
}

/** JSON that is safe to show, and parses to the same value. JSON.stringify escapes only the C0 controls. */
export function jsonText(value: unknown): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value)
    .replace(CONTROLS, escaped)
    .replace(/#(?=#\[)/g, escaped);
}

export function sayJson(value: unknown): void {
  console.log(jsonText(value));
}

/** Has GitHub's runner show a text on the run and on the pull request. It reads standard error too, which suits `--json`. */
export function annotate(
  level: "error" | "warning" | "notice",
  properties: { file?: string; line?: number; title: string },
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): void {
  const escaped = (text: string, special: RegExp): string => harmless(text).replace(special, encodeURIComponent);
  const pairs = Object.entries(properties).flatMap(([key, value]) =>
    value === undefined ? [] : [`${key}=${escaped(String(value), /[%\n:,]/g)}`],
  );
  stream.write(`::${level} ${pairs.join(",")}::${escaped(text, /[%\n]/g)}\n`);
}

export function indented(text: string, by = "  "): string {
  return text.trimEnd().replace(/^/gm, by);
}

/** Columns, each as wide as its widest cell. */
export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.replaceAll("\n", " ").padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** `2026-01-05 09:00:00Z`. */
export function when(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 19)}Z`;
}
