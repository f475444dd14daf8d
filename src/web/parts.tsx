import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";

export function Empty({ title, children }: { title: string; children: Child }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** The button appears only where the script that works it has run. YAML is `unwrapped`, since its indentation is its meaning. */
export function Copyable({ text, what, unwrapped }: { text: string; what: string; unwrapped?: boolean }): JSX.Element {
  return (
    <div class="copyable">
      <pre class={unwrapped ? "unwrapped" : undefined} tabindex={unwrapped ? 0 : undefined}>
        {text}
      </pre>
      <button type="button" class="quiet" data-copy aria-label={`Copy ${what}`}>
        Copy
      </button>
    </div>
  );
}

/** A form that is one button. */
export function ActButton({ path, label, quiet }: { path: string; label: string; quiet?: boolean }): JSX.Element {
  return (
    <form method="post" action={path}>
      <button type="submit" class={quiet ? "quiet" : undefined}>
        {label}
      </button>
    </form>
  );
}

/** The reason for a fault, in a list. It is text from a cluster, and is set as such. */
export function Why({ why }: { why: string }): JSX.Element {
  return (
    <p class="why">
      Why: <code>{why}</code>
    </p>
  );
}
