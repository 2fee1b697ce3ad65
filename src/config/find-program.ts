import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The file that a shell with this environment would run for `command`. */
export function findProgram(command: string, env: NodeJS.ProcessEnv): string | undefined {
  const folders = command.includes('/') ? ['.'] : (env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, command)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    const file = statSync(path);
    return file.isFile() && (file.mode & 0o111) !== 0;
  } catch {
    // Missing, or in a folder of PATH that this user cannot enter.
    return false;
  }
}
