import { randomBytes } from 'node:crypto';
import { constants, lstat, mkdir, open, readdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY_MS } from '../contracts/usage.ts';
import { FileError } from './file-error.ts';
import { LIMITS } from './limits.ts';

/** Inside the working folder, which is all that some agents may read. */
const FOLDER = '.longthread-attachments';
const SAVED_NAME = /^[\da-f]{8}-/;
/** At four bytes each, these stay within the 255 that file systems allow. */
const NAME_CHARACTERS = 60;

/** Saves a file for the agent, removes those that are old, and returns the new one's path. */
export async function save(workingDir: string, name: string, data: Uint8Array): Promise<string> {
  const path = join(workingDir, FOLDER);
  const file = `${randomBytes(4).toHex()}-${safeName(name)}`;
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    // The agent can write here, and we can write where a confined agent cannot. So follow no link,
    // and hold on to the folder itself, in case it is swapped for one. Only Linux confines agents.
    const { O_DIRECTORY, O_NOFOLLOW, O_RDONLY } = constants;
    await using handle = await open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    const folder = process.platform === 'linux' ? `/proc/self/fd/${handle.fd}` : path;

    await removeOld(folder);
    await hideFromGit(folder);
    await writeFile(join(folder, file), data, { flag: 'wx', mode: 0o600 });
  } catch (cause) {
    const reason = `It could not be saved: ${FOLDER} in the agent's folder must be a real folder, writable and with room.`;
    throw new FileError(reason, { cause });
  }
  return join(path, file);
}

/** Safe as a path, in a shell and in a line of chat. A long name keeps its end. */
export function safeName(name: string): string {
  const characters = Array.from(name.normalize().replaceAll(/[^\p{L}\p{M}\p{N}._-]+/gu, '_'));
  return characters.slice(-NAME_CHARACTERS).join('') || 'file';
}

async function hideFromGit(folder: string): Promise<void> {
  try {
    await writeFile(join(folder, '.gitignore'), '*\n', { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

async function removeOld(folder: string): Promise<void> {
  const cutoff = Date.now() - LIMITS.keptDays * DAY_MS;
  for (const name of (await readdir(folder)).filter((entry) => SAVED_NAME.test(entry))) {
    const path = join(folder, name);
    // Another thread may be removing it too.
    const stats = await lstat(path, { throwIfNoEntry: false });
    if (stats?.isFile() && stats.mtimeMs < cutoff) await rm(path, { force: true });
  }
}
