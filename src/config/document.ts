// A settings file as the TOML parser gives it, before the schema has seen it.
import { parse, TomlError } from 'smol-toml';
import { SetupError } from './setup-error.ts';

export type Table = Record<string, unknown>;

/** Something to tell the operator about one key. */
export interface Remark {
  key: string;
  message: string;
}

export function parseDocument(text: string, file: string): Table {
  try {
    // A bare Discord id has more digits than a number can hold.
    return parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The lines after the first quote the file, tokens and all, so the error is not kept as a cause.
    const [reason] = error.message.split('\n');
    throw new SetupError(
      `${file}, line ${error.line}, column ${error.column}: ${reason}. Text needs straight quotes, as in key = "value" or key = 'C:\\folder', and each key and [heading] may appear once.`,
    );
  }
}

export function isTable(value: unknown): value is Table {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date)
  );
}

export function valueAt(document: Table, path: readonly string[]): unknown {
  return path.reduce<unknown>((value, key) => (isTable(value) ? value[key] : undefined), document);
}

/** As the operator would name it: `discord.allowed_users[0]`. */
export function keyName(path: readonly PropertyKey[]): string {
  return path
    .map((part) => (typeof part === 'number' ? `[${part}]` : `.${String(part)}`))
    .join('')
    .slice(1);
}
