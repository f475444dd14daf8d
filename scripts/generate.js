// Writes the files in infra/ that follow from the source. A test fails when one is out of date.
import { writeFileSync } from "node:fs";
import { agentRules } from "../src/agent/rules.ts";
import { policyJsonSchema } from "../src/cli/running/config.ts";
import { toYaml } from "../src/flux/yaml.ts";
import { valuesSchema } from "./values-schema.js";

const RULES_NOTE = "# Made from src/agent/rules.ts by `npm run generate`. The chart puts the release's name for OWN_NAME.";

export const GENERATED = {
  "infra/holdup.schema.json": `${policyJsonSchema()}\n`,
  "infra/chart/values.schema.json": `${JSON.stringify(valuesSchema(policyJsonSchema()), null, 2)}\n`,
  "infra/chart/files/agent-rules.yaml": `${RULES_NOTE}\n${toYaml(agentRules("OWN_NAME"))}`,
};

if (import.meta.main) for (const [path, text] of Object.entries(GENERATED)) writeFileSync(path, text);
