import { chmodSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual, parseEnv } from 'node:util';
import { patch } from '@decimalturn/toml-patch';
import { isTable, parseDocument, valueAt, type Table } from '../../config/document.ts';
import { findSettings, readText, type LoadOptions } from '../../config/load.ts';
import { realPath } from '../../config/paths.ts';
import { SetupError } from '../../config/setup-error.ts';
import { expandVariables, type Environment } from '../../config/variables.ts';

const HEADING = `# longthread's settings. docs/settings.md describes every key.
# Tokens go in the file .env beside this one.
`;
const PRIVATE = 0o600;
/** Our tables go two deep, and each gets a [heading]. */
const FORMAT = { inlineTableStart: 3, trailingNewline: 1 };

type Path = [string, ...string[]];

/** Changes to config.toml and .env, of which nothing is written before `save`. */
export class Draft {
  readonly file: string;
  readonly envFile: string;
  readonly #document: Table;
  readonly #env: Environment;
  readonly #edits: [Path, unknown][] = [];
  readonly #variables = new Map<string, string>();

  /** The settings need only be TOML: they may be half filled in. */
  static async open(options: LoadOptions): Promise<Draft> {
    const { file, text = '' } = await findSettings(options);
    const stored = parseEnv((await readText(join(dirname(file), '.env'))) ?? '');
    return new Draft(file, parseDocument(text, file), { ...stored, ...options.env });
  }

  private constructor(file: string, document: Table, env: Environment) {
    this.file = file;
    this.envFile = join(dirname(file), '.env');
    this.#document = document;
    this.#env = env;
  }

  /** As it is written in the file. */
  get(path: Path): unknown {
    return valueAt(this.#document, path);
  }

  /** Fills in `${NAME}`. A value that names an unset variable becomes blank. */
  expand(value: unknown): unknown {
    const holder = { value: structuredClone(value) };
    expandVariables(holder, this.#env);
    return holder.value;
  }

  /** `undefined` removes the key. */
  set(path: Path, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    this.#edits.push([path, value]);
    put(this.#document, path, value);
  }

  /** The value must need no quotes. */
  setVariable(name: string, value: string): void {
    this.#variables.set(name, value);
  }

  /** Returns the files that it wrote. It reads them again, so an edit made meanwhile is kept. */
  async save(): Promise<string[]> {
    const writes: { file: string; text: string; mode?: number }[] = [];
    // The tokens go first, so that the settings never name one that is missing.
    if (this.#variables.size > 0) {
      const text = this.#variables.entries().reduce(withVariable, await readText(this.envFile));
      writes.push({ file: this.envFile, text: text ?? '', mode: PRIVATE });
    }
    if (this.#edits.length > 0) {
      const text = (await readText(this.file)) ?? HEADING;
      const document = parseDocument(text, this.file);
      for (const [path, value] of this.#edits) put(document, path, value);
      writes.push({ file: this.file, text: rewrite(text, document, this.file) });
    }
    for (const { file, text, mode } of writes) replaceFile(file, text, mode);
    return writes.map(({ file }) => file);
  }
}

/** Keeps comments and layout. The result is read back, since it takes the place of a person's file. */
function rewrite(text: string, document: Table, file: string): string {
  const patched = patch(text, document, FORMAT);
  if (isDeepStrictEqual(parseDocument(patched, file), document, { skipPrototype: true }))
    return patched;
  throw new SetupError(`${file} could not be changed safely, and is as it was. Edit it by hand.`);
}

function put(table: Table, [key, ...rest]: Path, value: unknown): void {
  const [next, ...further] = rest;
  if (next !== undefined) {
    const inner = table[key];
    put(isTable(inner) ? inner : (table[key] = {}), [next, ...further], value);
  } else if (value === undefined) delete table[key];
  else table[key] = value;
}

function withVariable(text = '', [name, value]: [string, string]): string {
  const line = new RegExp(`^([ \\t]*(?:export[ \\t]+)?)${RegExp.escape(name)}[ \\t]*=.*$`, 'gm');
  if (text.match(line)) return text.replace(line, (_, lead: string) => `${lead}${name}=${value}`);
  return `${text}${/[^\n]$/.test(text) ? '\n' : ''}${name}=${value}\n`;
}

/** A crash leaves the old content or the new. A link stays a link. */
function replaceFile(given: string, text: string, mode?: number): void {
  const file = realPath(given);
  const next = `${file}.new-${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(next, text, { flag: 'wx', mode: PRIVATE, flush: true });
    chmodSync(next, mode ?? statSync(file, { throwIfNoEntry: false })?.mode ?? PRIVATE);
    renameSync(next, file);
  } catch (cause) {
    throw new SetupError(
      `Cannot write ${file} (${(cause as NodeJS.ErrnoException).code}). Name a file in a folder of your own with --config.`,
      { cause },
    );
  }
}
