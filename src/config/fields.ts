// The kinds of value that a setting can have. Each says, when it is wrong, what would be right.
// No message repeats the value: it may be a token pasted in the wrong place.
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { parseDuration } from './duration.ts';

type Field<T> = z.ZodType<T>;

/** A table that refuses unknown keys. Its message has one line of advice for each of them. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => adviseOn(key, Object.keys(shape))).join('\n')
        : 'must be a table: a [heading] with its keys on the lines below.',
  });
}

/** A section that may be left out, which gives every key its default. */
export function withDefaults<T>(table: Field<T>): Field<T> {
  return table.prefault({});
}

function adviseOn(key: string, known: string[]): string {
  const typed = key.toLowerCase();
  const guess = closest(typed, known);
  return distance(typed, guess) <= Math.max(2, typed.length / 3)
    ? `is not a setting. Did you mean ${guess}?`
    : `is not a setting. The keys here are ${known.join(', ')}.`;
}

/** Runs a rule across `keys` even when other keys are wrong, so that all is reported at once. */
export function onceValid(...keys: string[]): { when: (parsed: z.core.ParsePayload) => boolean } {
  return {
    when: ({ issues }) =>
      issues.every(({ code, path: [key] = [] }) =>
        key === undefined ? code === 'unrecognized_keys' : !keys.includes(String(key)),
      ),
  };
}

/** `"${NAME}"` always gives a string, so every kind can be read from one. A blank one is unset. */
function orFromText<T>(read: (text: string) => unknown, field: Field<T>): Field<T> {
  return z.preprocess((value) => {
    if (typeof value !== 'string') return value;
    return value.trim() === '' ? undefined : read(value.trim());
  }, field);
}

const quoted = z.string({
  error: ({ input }) =>
    input === undefined ? 'is missing or empty. Give it a value.' : 'must be text in quotes.',
});

export const requiredText = orFromText(String, quoted);
export const optionalText = orFromText(String, quoted.optional()).optional();

export function text(fallback: string): Field<string> {
  return orFromText(String, quoted.default(fallback));
}

/** An argument or a variable for another program: kept as typed, spaces and all. */
export const verbatim = z
  .union([z.string(), z.number(), z.bigint(), z.boolean()], 'must be text in quotes.')
  .transform(String);

export const namedValues = z.record(
  z.string(),
  verbatim,
  'must be a table, such as { NAME = "value" }.',
);

export function list<T>(item: Field<T>): Field<T[]> {
  return z.array(item, 'must be a list in square brackets, such as ["a", "b"].');
}

export const optionalFlag = orFromText(
  (typed) => z.stringbool().safeParse(typed).data ?? typed,
  z.boolean('must be true or false.').optional(),
);

export function flag(fallback: boolean): Field<boolean> {
  return optionalFlag.transform((value) => value ?? fallback).prefault(undefined);
}

export function wholeNumber(fallback: number, least = 0): Field<number> {
  const advice = `must be a whole number, ${least} or more.`;
  return orFromText(Number, z.int(advice).min(least, advice).default(fallback));
}

export function positiveNumber(fallback: number): Field<number> {
  const advice = 'must be a number above 0, such as 2 or 0.5.';
  return orFromText(Number, z.number(advice).positive(advice).default(fallback));
}

const PORT_ADVICE = 'must be a port number, up to 65535.';
export const port = orFromText(
  Number,
  z.int(PORT_ADVICE).min(0, PORT_ADVICE).max(65_535, PORT_ADVICE).optional(),
).optional();

export function duration(fallback: string): Field<number> {
  const advice = 'must be a length of time in quotes, such as "30m", "1h30m" or "2d".';
  return orFromText(
    String,
    z.string(advice).default(fallback).transform(parseDuration).pipe(z.number(advice)),
  );
}

function webAddress(example: string): z.ZodURL {
  const error = `must be an http or https address, such as "${example}".`;
  return z.url({ protocol: /^https?$/, error });
}

export function url(fallback: string): Field<string> {
  return orFromText(String, webAddress(fallback).default(fallback));
}

export function optionalUrl(example: string): Field<string | undefined> {
  return orFromText(String, webAddress(example).optional());
}

/** One of `values`, in any letter case, with `_` for `-`, or under one of its `aliases`. */
export function optionalChoice<const Value extends string>(
  values: readonly Value[],
  aliases: Readonly<Record<string, NoInfer<Value>>> = {},
): Field<Value | undefined> {
  const advice = `must be one of ${values.map((value) => `"${value}"`).join(', ')}.`;
  return orFromText((typed) => {
    const word = typed.toLowerCase().replaceAll('_', '-');
    return aliases[word] ?? word;
  }, z.enum(values, advice).optional());
}

/** As `optionalChoice`, with the first value as the default. */
export function choice<const Value extends string>(
  values: readonly [Value, ...Value[]],
  aliases?: Readonly<Record<string, NoInfer<Value>>>,
): Field<Value> {
  return optionalChoice(values, aliases)
    .transform((value) => value ?? values[0])
    .prefault(undefined);
}

/** A platform's id, quoted or bare. The TOML parser gives a long bare one as a bigint. */
export function id(shape: RegExp, advice: string): Field<string> {
  return z.preprocess(
    (value) => (Number.isSafeInteger(value) || typeof value === 'bigint' ? String(value) : value),
    z.string(advice).trim().regex(shape, advice),
  );
}

/** Goes into workflow ids, task queues and file names, where `:` and `/` have a meaning. */
export const SAFE_NAME = /^[a-z0-9][\w.-]{0,63}$/i;
export const SAFE_NAME_ADVICE =
  'must start with a letter or digit and have only those, ".", "-" and "_", 64 at most.';
