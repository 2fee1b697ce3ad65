import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseEnv } from 'node:util';
import type { z } from 'zod';
import { keyName, parseDocument, type Remark, type Table } from './document.ts';
import { createMask } from './mask.ts';
import { removeOpenabKeys } from './openab.ts';
import { absolute } from './paths.ts';
import { fileSchema, type SettingsFile } from './schema.ts';
import { findSecrets } from './secrets.ts';
import { resolveSettings, type Settings } from './settings.ts';
import { SetupError } from './setup-error.ts';
import {
  dropSwitchedOff,
  expandVariables,
  fillFromVariables,
  type Environment,
} from './variables.ts';

export interface LoadOptions {
  /** The value of `--config`. */
  file?: string;
  env: Environment;
  cwd: string;
  home: string;
}

export interface LoadedSettings {
  settings: Settings;
  /** The absolute path of the file that was read. */
  file: string;
  /** The real environment over the `.env` file. */
  env: Environment;
  /** Values to mask in all that is posted or logged. */
  secrets: string[];
  /** Files that an agent must not read. */
  privateFiles: string[];
  warnings: string[];
}

/** The options of this process. */
export function loadOptions(file: string | undefined): LoadOptions {
  return { file, env: process.env, cwd: process.cwd(), home: homedir() };
}

/** Reads the settings, or throws one SetupError that lists every mistake in them. */
export async function loadSettings(options: LoadOptions): Promise<LoadedSettings> {
  const { file, text, tried } = await findSettings(options);
  if (text === undefined) {
    throw new SetupError(
      `There is no settings file at ${tried.join(' or ')}. Run the setup command, or name your file with --config. Copy config.example.toml there to fill it in by hand.`,
    );
  }
  const envFile = join(dirname(file), '.env');
  const envText = await readText(envFile);
  const env = { ...parseEnv(envText ?? ''), ...options.env };

  const { parsed, warnings } = check(parseDocument(text, file), env, file);
  const settings = resolveSettings(parsed, (path) => absolute(path, dirname(file), options.home));

  const { tls } = settings.temporal;
  const privateFiles = [file];
  if (envText !== undefined) privateFiles.push(envFile);
  if (typeof tls === 'object' && tls.key_file) privateFiles.push(tls.key_file);
  return { settings, file, env, secrets: findSecrets(settings, env), privateFiles, warnings };
}

/** With no such file there is no `text`, and `file` is where a new one belongs. */
export async function findSettings(
  options: LoadOptions,
): Promise<{ file: string; text?: string; tried: string[] }> {
  const named = options.file || options.env.LONGTHREAD_CONFIG;
  const paths = named ? [named] : ['config.toml', '~/.longthread/config.toml'];
  const tried = paths.map((path) => absolute(path, options.cwd, options.home));
  let file = '';
  for (file of tried) {
    const text = await readText(file);
    if (text !== undefined) return { file, text, tried };
  }
  return { file, tried };
}

/** Undefined when there is no such file. */
export async function readText(file: string): Promise<string | undefined> {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
    // parseEnv drops a lone carriage return, which would join two lines into one token.
    return text.replaceAll(/\r\n?/g, '\n');
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    throw new SetupError(
      `Cannot read ${file} (${message}). It must be a text file that this user may read, saved as UTF-8.`,
      { cause },
    );
  }
}

function check(
  document: Table,
  env: Environment,
  file: string,
): { parsed: SettingsFile; warnings: string[] } {
  const { ignored, refused } = removeOpenabKeys(document);
  const unset = expandVariables(document, env);
  dropSwitchedOff(document);
  fillFromVariables(document, env);
  const { data, error } = fileSchema.safeParse(document);

  // A key whose variable is unset is blank as well, and one remark about it is enough.
  const invalid = (error?.issues ?? [])
    .flatMap(remarksOn)
    .filter(({ key }) => !unset.some((remark) => remark.key === key));
  const mistakes = [...refused, ...unset, ...invalid].map(sentence);
  if (data && mistakes.length === 0) return { parsed: data, warnings: ignored.map(sentence) };

  const lines = [`Please fix ${file}:`, ...mistakes.map((mistake) => `  - ${mistake}`)];
  // Values are never quoted, but a token can be pasted where a key belongs.
  throw new SetupError(createMask([]).text(lines.join('\n')));
}

function remarksOn(issue: z.core.$ZodIssue): Remark[] {
  const { path } = issue;
  if (issue.code !== 'unrecognized_keys') return [{ key: keyName(path), message: issue.message }];
  const advice = issue.message.split('\n');
  return issue.keys.map((key, index) => ({
    key: keyName([...path, key]),
    message: advice[index] ?? issue.message,
  }));
}

function sentence({ key, message }: Remark): string {
  return `${key} ${message}`;
}
