import type { Context } from "hono";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type * as z from "zod";
import { withoutEmpty } from "../api/schemas.ts";
import { capitalized } from "../incident/words.ts";

export type Values = Record<string, string>;

/** What was typed into a form, and what is wrong with it, by field. An error of the whole form has the name "". */
export interface Form {
  values: Values;
  errors: Values;
}

/** The fields that were sent, trimmed. A form that is only shown takes them from its address. */
export async function valuesOf(c: Context): Promise<Values> {
  const sent = c.req.method === "POST" ? await c.req.parseBody() : c.req.query();
  return Object.fromEntries(Object.entries(sent).map(([name, value]) => [name, String(value).trim()]));
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return "must be filled in";
  if (issue.code === "too_big") return `can have at most ${issue.maximum} characters`;
  return issue.code === "invalid_value" ? "must be one of the choices" : undefined;
}

/** `data` is there if nothing is wrong. */
export interface Reading<T> {
  data?: T;
  errors: Values;
}

export function readForm<T extends z.ZodType>(schema: T, fields: object): Reading<z.output<T>> {
  const { data, error } = schema.safeParse(withoutEmpty(fields), { error: plainMessage });
  const errors = (error?.issues ?? []).toReversed().map(({ path, message }) => [path[0] ?? "", capitalized(message)]);
  return { data, errors: Object.fromEntries(errors) };
}

export function FormError({ text, ...attributes }: { text: string | undefined } & Record<string, unknown>): JSX.Element | null {
  if (!text) return null;
  return (
    <p class="error" role="alert" {...attributes}>
      {text.endsWith(".") ? text : `${text}.`}
    </p>
  );
}

interface FieldProps {
  label: string;
  name: string;
  form?: Form;
}

function Labelled({ label, name, form, children }: FieldProps & { children: Child }): JSX.Element {
  return (
    <div class="field">
      <label for={`field-${name}`}>{label}</label>
      {children}
      <FormError text={form?.errors[name]} id={`error-${name}`} />
    </div>
  );
}

/**
 * The browser puts the cursor into the first field that has `autofocus`. Without `autocomplete="off"`, Back would fill a field
 * with what was typed to leave the page, over the results of what it held before.
 */
function controlOf({ name, form }: FieldProps): object {
  const wrong = form?.errors[name] && { autofocus: true, "aria-invalid": "true", "aria-describedby": `error-${name}` };
  return { id: `field-${name}`, name, autocomplete: "off", ...wrong };
}

/** `offers` are suggested while typing, and any other text is taken too. */
export function Field(props: FieldProps & { offers?: string[] } & Record<string, unknown>): JSX.Element {
  const { label, name, form, offers, ...input } = props;
  return (
    <Labelled label={label} name={name} form={form}>
      <input value={form?.values[name]} list={offers && `offers-${name}`} {...controlOf(props)} {...input} />
      {offers && (
        <datalist id={`offers-${name}`}>
          {offers.map((offer) => (
            <option value={offer} />
          ))}
        </datalist>
      )}
    </Labelled>
  );
}

export function Choice(props: FieldProps & { options: string[]; required?: boolean }): JSX.Element {
  const { label, name, form, options, required } = props;
  return (
    <Labelled label={label} name={name} form={form}>
      <select {...controlOf(props)}>
        {!required && <option value="">any</option>}
        {options.map((option) => (
          <option selected={option === form?.values[name]?.toLowerCase()}>{option}</option>
        ))}
      </select>
    </Labelled>
  );
}
