import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { backup, DatabaseSync } from 'node:sqlite';
import { readStateFile, writeStateFile } from '../config/state-dir.ts';

/** Stands in for the version until the first server has come up. */
const UNFINISHED = 'unfinished';

/**
 * Readies the embedded server's file for a server of this version, and returns any notes for the
 * start-up lines. Call `recordVersion` once that server is up.
 */
export async function prepareDatabase(file: string, version: string): Promise<string[]> {
  const recorded = await readStateFile(versionFile(file));

  // The server makes its tables only if the file is missing, so it never gets over a first start
  // that was cut short. Nothing of ours is in such a file.
  if (recorded === UNFINISHED || !existsSync(file)) {
    for (const suffix of ['', '-wal', '-shm']) await rm(file + suffix, { force: true });
    await recordVersion(file, UNFINISHED);
    return [];
  }
  if (recorded === version) return [];

  // Its makers do not promise that another version can open the file:
  // https://github.com/temporalio/documentation/issues/2768
  const copy = `${file}.${recorded ?? 'unknown'}.${Date.now()}.backup`;
  using database = new DatabaseSync(file);
  await backup(database, copy);
  return [`Temporal's server is now ${version}. Its database from before is saved as ${copy}.`];
}

export function recordVersion(file: string, version: string): Promise<void> {
  return writeStateFile(versionFile(file), version);
}

function versionFile(file: string): string {
  return `${file}.version`;
}
