import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** A path as an operator writes it: from the folder `from`, or from `~`. */
export function absolute(path: string, from: string, home: string): string {
  return /^~(\/|$)/.test(path) ? resolve(home, `.${path.slice(1)}`) : resolve(from, path);
}

/** Resolves links as far as the path exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  if (existsSync(full)) return realpathSync(full);
  return join(realPath(dirname(full)), basename(full));
}

/** Where a file's name stands and, as it may be a link, where it leads. */
export function linkAndTarget(file: string): string[] {
  return [join(realPath(dirname(file)), basename(file)), realPath(file)];
}

/** Nearest first. */
export function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...ancestors(parent)];
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || ancestors(path).includes(folder);
}
