import type { Fault, Said } from "./fault.ts";
import { isRelease, isSource } from "./kinds.ts";

/** The reasons under which a controller marks its object as stalled: it says so once, and waits for a new spec. */
const STALLING =
  /^(InvalidCELExpression|FeatureGateDisabled|RetriesExceeded|MissingRollbackTarget|InvalidChartReference|(Chart)?MetadataPatchError|ValuesFilesError|URLInvalid|Invalid(ProviderConfiguration|STSConfiguration|VerificationMode)|UnsupportedSourceKind|ImageURLInvalid|IntervalNotConfigured|Invalid(Policy|PolicySelector|SourceConfiguration|UpdateStrategy|Schedule|DefaultValues|Spec|ExportedInputs)|RemovedTemplateField)$/;

function stalls({ object, reason, text }: Said): boolean {
  if (STALLING.test(reason) || /^Reconciliation failed terminally|retries exhausted/.test(text)) return true;
  if (reason === "AccessDenied") return object.kind !== "ImagePolicy";
  if (reason === "BuildFailed") return object.kind === "ResourceSet" || object.kind === "FluxInstance";
  // Up to Flux 0.26 a source's events have no reason.
  return isSource(object) && /^(invalid chart reference|failed to construct Helm client)/.test(text);
}

/** The Helm action that failed. An error that comes before one, such as about values or the chart, has none. */
export function actionOf({ object, reason, text }: Said): string | undefined {
  if (!isRelease(object)) return undefined;
  const action =
    /^(Install|Upgrade)Failed$/.exec(reason) ?? /^(?:reconciliation failed: )?Helm (install|upgrade) failed/.exec(text);
  return action?.[1]?.toLowerCase();
}

/** How Helm tried in vain to undo an action that had failed. */
export function failedUndoOf({ text }: Said): "rollback" | "uninstall" | undefined {
  const [, how] = /^(?:reconciliation failed: )?Helm (rollback|uninstall remediation) [^\n]{0,700}?failed/.exec(text) ?? [];
  return how ? (how === "rollback" ? how : "uninstall") : undefined;
}

/** Whether Flux tries again by itself, and whether that is likely to end the error. */
export function readRetrying(said: Said, blockerCount: number): Pick<Fault, "stalled" | "inAction" | "blip"> {
  const { text } = said;
  const cancelled = blockerCount === 0 && /context canceled|the object has been modified; please apply/.test(text);
  return {
    stalled: stalls(said) || undefined,
    inAction: actionOf(said) !== undefined || said.reason === "TestFailed" || undefined,
    blip: cancelled || undefined,
  };
}
