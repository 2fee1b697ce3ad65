import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readFile, realpath, rename, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { SetupError } from './setup-error.ts';

/** Raise this when an older longthread could no longer use the folder safely. */
const FORMAT = 1;

/** https://sqlite.org/rescode.html#busy */
const SQLITE_BUSY = 5;

/** The folder that one running longthread owns. */
export interface StateDir extends AsyncDisposable {
  /** With symbolic links resolved. */
  path: string;
  /** Names this host's task queue: the same after a restart, and different for every folder. */
  hostName: string;
  signingKey: string;
}

export async function openStateDir(folder: string): Promise<StateDir> {
  const path = await makePrivate(folder);
  await using stack = new AsyncDisposableStack();
  stack.use(lock(path));

  const format = await readOrCreate(join(path, 'format'), String(FORMAT));
  if (!(Number(format) <= FORMAT)) {
    throw new SetupError(
      `${path} was written by a newer longthread (format ${format}; this one reads ${FORMAT}). ` +
        'Upgrade longthread, or set another state_dir.',
    );
  }
  const [hostName, signingKey] = await Promise.all([
    readOrCreate(join(path, 'host-name'), `${hostname()}-${randomBytes(4).toString('hex')}`),
    readOrCreate(join(path, 'signing-key'), randomBytes(32).toString('base64url')),
  ]);
  const held = stack.move();
  return { path, hostName, signingKey, [Symbol.asyncDispose]: () => held.disposeAsync() };
}

/** Writes a private file so that a crash leaves either the old content or the new. */
export async function writeStateFile(file: string, content: string): Promise<void> {
  await writeFile(`${file}.new`, `${content}\n`, { mode: 0o600, flush: true });
  await rename(`${file}.new`, file);
}

export async function readStateFile(file: string): Promise<string | undefined> {
  return existsSync(file) ? (await readFile(file, 'utf8')).trim() : undefined;
}

async function readOrCreate(file: string, initial: string): Promise<string> {
  const content = await readStateFile(file);
  if (content === '') throw new SetupError(`${file} is empty. Restore it from a backup.`);
  if (content === undefined) await writeStateFile(file, initial);
  return content ?? initial;
}

async function makePrivate(folder: string): Promise<string> {
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await chmod(folder, 0o700);
    return await realpath(folder);
  } catch (error) {
    throw new SetupError(
      `Cannot use ${folder} (${(error as NodeJS.ErrnoException).code}). ` +
        'Set state_dir to a folder that this user owns.',
      { cause: error },
    );
  }
}

/**
 * Node has no file lock of its own. SQLite's ends with the process, however that dies, and children
 * do not inherit it: https://sqlite.org/lockingv3.html
 */
function lock(path: string): Disposable {
  const database = new DatabaseSync(join(path, 'lock'));
  try {
    database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
    return database;
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode !== SQLITE_BUSY) throw error;
    throw new SetupError(
      `Another longthread is already running on ${path}. Stop it, or set another state_dir.`,
    );
  }
}
