import { constants, type Stats } from 'node:fs';
import { open, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { View } from '../agents/sandbox-mounts.ts';
import { isWithin, linkAndTarget, realPath } from '../config/paths.ts';
import type { Desk } from '../turns/desk.ts';
import { Refusal } from './tool.ts';

export type Hidden = View['hidden'];

/** Without O_NONBLOCK, opening a FIFO would wait for a writer. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;

/**
 * Reads a file for the agent. We can read what confinement hides from it, and it can change its
 * folder at any moment, so what counts is the file that was opened, and not the path.
 */
export async function readWorkFile(
  path: string,
  { folder, uploadBytes }: Pick<Desk, 'folder' | 'uploadBytes'>,
  hidden: Hidden,
): Promise<Buffer> {
  try {
    const real = await realpath(resolve(folder, path));
    if (!isWithin(real, await realpath(folder))) {
      throw new Refusal(`That file is outside your working folder. Copy it into ${folder} first.`);
    }
    if (isHidden(real, hidden)) {
      throw new Refusal('That file belongs to longthread itself, and is never sent.');
    }
    // Opening a device can have an effect of its own, so look first.
    check(await stat(real), uploadBytes);

    await using file = await open(real, FLAGS);
    const opened = await file.stat();
    check(opened, uploadBytes);
    // A folder on the way may have become a link. Only Linux can tell, and only Linux confines.
    const openedAt =
      process.platform === 'linux' ? readlink(`/proc/self/fd/${file.fd}`) : realpath(real);
    if ((await openedAt) !== real) {
      throw new Refusal('The file moved while it was being read. Send it again.');
    }
    return await buffer(file.createReadStream({ end: opened.size - 1, autoClose: false }));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!code) throw error;
    const fix = `Give the path of a file in ${folder}.`;
    throw new Refusal(`That file cannot be read (${code}). ${fix}`, { cause: error });
  }
}

function check(file: Stats, mostBytes: number): void {
  if (!file.isFile()) {
    throw new Refusal('That is not a regular file. To send a folder, make an archive of it.');
  }
  // Its other name could be anywhere, and nothing says where.
  if (file.nlink > 1) throw new Refusal('That file is a hard link. Send a copy of it.');
  // Files under /proc, such as our own environment, also claim to be empty.
  if (file.size === 0) throw new Refusal('That file is empty. Write it first.');
  if (file.size > mostBytes) {
    throw new Refusal(
      `That file has ${file.size} bytes, and this chat takes ${mostBytes}. Compress it, or send a part.`,
    );
  }
}

/** That includes the copies that editors leave beside a file, such as `.env~` and `.env.bak`. */
function isHidden(real: string, { files, folders }: Hidden): boolean {
  return (
    folders.some((folder) => isWithin(real, realPath(folder))) ||
    files
      .flatMap(linkAndTarget)
      .some((file) => dirname(file) === dirname(real) && basename(real).includes(basename(file)))
  );
}
