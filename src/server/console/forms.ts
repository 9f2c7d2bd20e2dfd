import { html } from "hono/html";
import { typesOf } from "../../cli/values.js";
import { toJson } from "../../core/json.js";
import type { JsonSchema } from "../../core/schema.js";
import { type Field, fieldOf, toTyped } from "./fields.js";
import { capitalised, folded, type Html, inWords, notice } from "./parts.js";

const MOST_RADIOS = 5;
const MOST_UNFOLDED = 4;
const INPUT_TYPES: Record<string, string> = { date: "date", email: "email", uri: "url" };

/** A form that the runtime refused, to be shown again with what was typed. */
export interface Refused {
  id: string;
  typed: URLSearchParams;
  message: string;
}

interface FormOptions {
  /** Unique in the page. */
  id: string;
  action: string;
  schema: JsonSchema;
  /** For a schema that is a single value. */
  label: string;
  submit: string;
  /** The value that the form starts with. */
  initial?: unknown;
  hidden?: Record<string, string>;
  refused?: Refused;
}

export function schemaForm({ id, action, schema, label, submit, initial, hidden = {}, refused }: FormOptions): Html {
  const own = refused?.id === id ? refused : undefined;
  const field = fieldOf(schema);
  const draw = drawer(id, own?.typed ?? new URLSearchParams(toTyped(field, initial)));
  const controls =
    schema.type === "boolean"
      ? html`<div class="actions"><button class="primary" name="${field.name}" value="true">Yes</button>
          <button name="${field.name}" value="false">No</button></div>`
      : html`${field.kind === "group" ? draw.group(field.fields, true) : draw.field(field, label, true)}
          <div class="actions"><button class="primary">${submit}</button></div>`;
  return html`<form id="form-${id}" class="fields" method="post" action="${action}">
    ${Object.entries({ ...hidden, form: id }).map(([name, value]) => html`<input type="hidden" name="${name}" value="${value}">`)}
    ${own && notice("bad", own.message)}${controls}</form>`;
}

const optionInWords = (option: unknown): string =>
  typeof option === "boolean" ? (option ? "Yes" : "No") : typeof option === "string" ? option : toJson(option);

function drawer(
  formId: string,
  typed: URLSearchParams,
): { group(fields: Field[], needed: boolean): Html; field(field: Field, label: string, needed: boolean): Html } {
  const isTyped = ({ name }: Field): boolean =>
    [...typed].some(([key, value]) => value !== "" && `${key}/`.startsWith(`${name}/`));

  const group = (fields: Field[], needed: boolean): Html => {
    const all = (some: Field[]): Html[] => some.map((each) => field(each, inWords(each.key), needed && each.required));
    // Most people never need the fields that take JSON.
    const optional = fields
      .filter((each) => !each.required)
      .sort((a, b) => Number(takesJson(a)) - Number(takesJson(b)));
    if (optional.length <= MOST_UNFOLDED) return html`${all(fields)}`;
    const rest = html`<div class="fields two">${all(optional)}</div>`;
    return html`${all(fields.filter((each) => each.required))}
      ${folded(`${formId}-${optional[0]?.name}-more`, "More options", rest, optional.some(isTyped))}`;
  };

  /** `needed` is false inside a group that may be left out as a whole. */
  const field = (each: Field, label: string, needed: boolean): Html => {
    const { name, schema } = each;
    const id = `${formId}-${name}`;
    const required = needed && !each.nullable;
    const hints = [schema.description && capitalised(schema.description), formatHint(each)].filter(Boolean);
    const hint = html`<small id="${id}-hint">${hints.join(" · ")}</small>`;
    const fieldset = (content: unknown): Html =>
      html`<fieldset class="${each.kind}"><legend>${schema.title ?? label}</legend>${content}${hint}</fieldset>`;
    const ticks = (type: string, options: unknown[]): Html[] =>
      options.map(
        (option) => html`<label class="tick"><input type="${type}" name="${name}" value="${toJson(option)}"
          ${typed.getAll(name).includes(toJson(option)) && "checked"} ${type === "radio" && "required"}>${optionInWords(option)}</label>`,
      );

    if (each.kind === "group") return fieldset(html`<div class="fields">${group(each.fields, required)}</div>`);
    if (each.kind === "choices") return fieldset(ticks("checkbox", each.options));
    if (each.kind === "choice" && required && each.options.length <= MOST_RADIOS)
      return fieldset(ticks("radio", each.options));

    const text = typed.get(name) ?? "";
    const preset =
      schema.default === undefined || typeof schema.default === "object" ? "" : optionInWords(schema.default);
    const common = html`id="${id}" name="${name}" aria-describedby="${id}-hint" ${required && !mayBeEmpty(each) && "required"}`;
    const type = /^(number|integer)$/.test(String(schema.type)) ? "number" : INPUT_TYPES[schema.format ?? ""];
    const control =
      each.kind === "choice"
        ? html`<select ${common}><option value="">${preset ? `${preset} (default)` : "Choose…"}</option>${each.options.map(
            (option) =>
              html`<option value="${toJson(option)}" ${text === toJson(option) && "selected"}>${optionInWords(option)}</option>`,
          )}</select>`
        : type
          ? html`<input type="${type}" ${type === "number" && html`step="any"`} ${common} value="${text}" placeholder="${preset}">`
          : html`<textarea rows="1" ${common} placeholder="${preset}">\n${text}</textarea>`;
    return html`<div class="field"><label for="${id}">${schema.title ?? label}</label>${control}${hint}</div>`;
  };
  return { group, field };
}

/** An empty box then stands for an empty list or text. */
const mayBeEmpty = ({ kind, schema }: Field): boolean =>
  schema.type === "array" ? !schema.minItems : kind === "typed" && schema.type === "string" && !schema.minLength;

const takesJson = ({ kind, schema }: Field): boolean =>
  kind === "typed" && typesOf(schema).every((type) => type === "object" || type === "array");

function formatHint(field: Field): string | undefined {
  if (field.kind === "lines") return "One on each line";
  if (field.schema.format === "date-time") return "Such as 2027-01-04T09:00:00Z";
  return takesJson(field) ? "As JSON" : undefined;
}
