import type { JSX } from "hono/jsx/jsx-runtime";
import type { Incident } from "../../incident/incident.ts";

/** Says why the page of another team's fault has no error, and whom to ask. */
export function Withheld({ incident: { withheld, metadata, root } }: { incident: Incident }): JSX.Element | null {
  if (!withheld) return null;
  const owner = metadata.team ? `the team ${metadata.team}` : root.namespace && `whoever owns the namespace ${root.namespace}`;
  return (
    <p class="notice card none" id="withheld">
      This fault lies outside your token's namespaces, so you see only its root and your own objects.{" "}
      {owner && `Ask ${owner} for more.`}
    </p>
  );
}
