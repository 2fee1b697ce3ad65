// The form in an elicitation request, and what each of its fields accepts.
// https://agentclientprotocol.com/protocol/elicitation
import { runInNewContext } from 'node:vm';
import { RequestError } from '@agentclientprotocol/sdk';
import { z } from 'zod';

const MOST_CHARACTERS = 50_000;
const MOST_FIELDS = 20;
const MOST_OPTIONS = 100;
/** The pattern is the agent's, and a bad one would hold up every thread. */
const PATTERN_TIMEOUT_MS = 100;

const text = z.string().nullish();
const number = z.number().nullish();
const Value = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type Value = z.infer<typeof Value>;

const titled = z.array(z.object({ const: z.string(), title: text, description: text })).nullish();
const Choosable = z.object({ enum: z.array(z.string()).nullish(), oneOf: titled, anyOf: titled });
const CodexMeta = z.object({ isSecret: z.boolean(), role: text, questionId: text }).partial();

const Property = Choosable.extend({
  type: z.enum(['string', 'number', 'integer', 'boolean', 'array']),
  title: text,
  description: text,
  default: Value.nullish(),
  items: Choosable.nullish(),
  minItems: number,
  maxItems: number,
  minLength: number,
  maxLength: number,
  minimum: number,
  maximum: number,
  format: text,
  pattern: text,
  _meta: z.object({ codex: CodexMeta.nullish() }).nullish(),
});
type Property = z.infer<typeof Property>;

const FormRequest = z.object({
  mode: z.literal('form'),
  message: z.string(),
  toolCallId: text,
  requestedSchema: z.object({
    properties: z.record(z.string(), Property).nullish(),
    required: z.array(z.string()).nullish(),
  }),
  _meta: z.object({ codex_approval_kind: z.unknown().optional() }).nullish(),
});

interface Option {
  value: string | boolean;
  label: string;
  description?: string | null;
}

export interface Field {
  name: string;
  property: Property;
  isRequired: boolean;
  options: Option[];
  /** The field that takes an answer in a person's own words, in place of an option. */
  ownWords?: string;
}

export interface Form {
  message: string;
  toolCallId?: string;
  /** Accepting it lets the agent or a tool go ahead. */
  isApproval: boolean;
  fields: Field[];
}

/** Throws an error for the agent, with the reason, if the form cannot be put to a thread. */
export function readForm(params: unknown): Form {
  if (JSON.stringify(params).length > MOST_CHARACTERS)
    refuse(`A form may have ${MOST_CHARACTERS} characters at most`);
  const { data, error } = FormRequest.safeParse(params);
  if (!data) refuse(z.prettifyError(error));

  const { properties, required } = data.requestedSchema;
  const all = Object.entries(properties ?? {}).map(([name, property]): Field => ({
    name,
    property,
    isRequired: required?.includes(name) ?? false,
    options: optionsOf(property),
  }));
  if (all.length > MOST_FIELDS) refuse(`A form may have ${MOST_FIELDS} fields at most`);
  for (const field of all) {
    if (field.options.length > MOST_OPTIONS)
      refuse(`A field may have ${MOST_OPTIONS} options at most`);
    if (field.property._meta?.codex?.isSecret)
      refuse('A secret cannot be asked for, because everyone in the thread would see it');
    field.ownWords = all.find((other) => isOwnWordsFor(field, other))?.name;
  }

  const isApproval = all.length === 0 || Boolean(data._meta?.codex_approval_kind);
  const fields = all
    .filter(({ name }) => !all.some(({ ownWords }) => ownWords === name))
    // It would save an approval beyond the thread.
    .filter(({ name }) => !(isApproval && name === 'persist'));
  return { message: data.message, toolCallId: data.toolCallId ?? undefined, isApproval, fields };
}

function refuse(reason: string): never {
  throw RequestError.invalidParams(undefined, reason);
}

function optionsOf(property: Property): Option[] {
  if (property.type === 'boolean') {
    return [
      { value: true, label: 'Yes' },
      { value: false, label: 'No' },
    ];
  }
  const { oneOf, anyOf, enum: plain } = property.items ?? property;
  const options = (oneOf ?? anyOf)?.map(({ const: value, title, description }) => ({
    value,
    label: title || value,
    description,
  }));
  return options ?? plain?.map((value) => ({ value, label: value })) ?? [];
}

/** Claude Code and Codex follow each list of options with a box for another answer. */
function isOwnWordsFor({ name, options }: Field, other: Field): boolean {
  if (options.length === 0 || other.property.type !== 'string' || other.isRequired) return false;
  const codex = other.property._meta?.codex;
  return (
    other.name === `${name}_custom` || (codex?.role === 'user_note' && codex.questionId === name)
  );
}

/** The value that a person's words stand for. An option is named by its label or its number. */
export function valueOf({ property, options }: Field, words: string): Value | undefined {
  const find = (name: string): Option | undefined =>
    options.find(({ label }) => label.toLowerCase() === name.trim().toLowerCase()) ??
    options[Number(name) - 1];

  if (property.type === 'array') {
    const names = find(words) ? [words] : words.split(/^[\d\s,]+$/.test(words) ? /[\s,]+/ : ',');
    const picks = names.filter((name) => name.trim()).map(find);
    if (picks.includes(undefined)) return undefined;
    return [...new Set(picks.map((pick) => String(pick?.value)))];
  }
  if (options.length > 0) return find(words)?.value;
  if (property.type === 'string') return words;
  return words !== '' && Number.isFinite(Number(words)) ? Number(words) : undefined;
}

/** Why the field does not accept a value, if it does not. */
export function faultIn({ property, options }: Field, value?: Value): string | undefined {
  if (value === undefined)
    return options.length > 0 ? 'It is not in the list' : 'It is not a number';
  const { type, format, pattern, minItems, maxItems } = property;
  if (Array.isArray(value)) {
    if (minItems && value.length < minItems) return `Pick at least ${minItems}`;
    return maxItems && value.length > maxItems ? `Pick at most ${maxItems}` : undefined;
  }
  if (options.length > 0) return undefined;
  if (type === 'integer' && !Number.isInteger(value)) return 'It must be a whole number';
  if (typeof value === 'number') return outside(value, property.minimum, property.maximum, '');

  const words = String(value);
  const [schema, example] = FORMATS.get(format) ?? [];
  if (schema && !schema.safeParse(words).success) return `It must look like ${example}`;
  if (pattern && !matches(pattern, words)) return `It must match ${pattern}`;
  const length = Array.from(words).length;
  return outside(length, property.minLength, property.maxLength, ' characters long');
}

const FORMATS = new Map<unknown, [z.ZodType, example: string]>([
  ['email', [z.email(), 'name@example.com']],
  ['uri', [z.url(), 'https://example.com']],
  ['date', [z.iso.date(), '2030-12-31']],
  ['date-time', [z.iso.datetime({ offset: true }), '2030-12-31T09:00:00Z']],
]);

type Bound = number | null | undefined;

function outside(size: number, least: Bound, most: Bound, unit: string): string | undefined {
  if (size < (least ?? -Infinity)) return `It must be at least ${least}${unit}`;
  return size > (most ?? Infinity) ? `It must be at most ${most}${unit}` : undefined;
}

function matches(pattern: string, words: string): boolean {
  try {
    const options = { timeout: PATTERN_TIMEOUT_MS };
    return runInNewContext('new RegExp(pattern, "u").test(words)', { pattern, words }, options);
  } catch {
    // The pattern is broken or too slow, so whoever asked is left to check the answer.
    return true;
  }
}
