import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { ancestors, isWithin, linkAndTarget, realPath } from '../config/paths.ts';

/** Bubblewrap takes 9,000 arguments, and each entry of a rebuilt folder is three and a mount. */
const MOST_ENTRIES = 300;

/** What an agent may not do to the file system. All else is as the user has it. */
export interface View {
  hidden: { files: string[]; folders: string[] };
  readOnly: string[];
  /** Stays writable, wherever it lies. */
  workingDir: string;
  /** Folders in which programs expect to make files, such as HOME. */
  busyFolders: string[];
}

export interface Mounts {
  /** For bubblewrap, on top of a bind of the whole file system. */
  args: string[];
  /** Hidden only as they are now: an agent that is running sees a file that takes their place. */
  looselyHidden: string[];
}

type Access = 'hidden' | 'read' | 'write';

/** Reads the disk, so plan again for each process. */
export function planMounts(view: View): Mounts {
  const workingDir = realPath(view.workingDir);
  const rules = new Map<string, Access>([
    ...view.readOnly.map((path) => [realPath(path), 'read'] as const),
    [workingDir, 'write'],
    ...view.hidden.folders.map((path) => [realPath(path), 'hidden'] as const),
  ]);
  const accessTo = (path: string): Access =>
    [path, ...ancestors(path)].map((each) => rules.get(each)).find(Boolean) ?? 'write';

  const files = new Set(view.hidden.files.flatMap(linkAndTarget))
    .values()
    .filter((file) => accessTo(file) !== 'hidden' && existsSync(dirname(file)))
    .toArray();

  const mounts = new Map<string, string[]>();
  const emptied = new Set<string>();
  const looselyHidden: string[] = [];

  // A mount point cannot be renamed. Any other folder above our files could be moved aside, which
  // would show them to the next agent, and let this one put its own in their place.
  for (const path of [...rules.keys(), ...files].flatMap(ancestors)) {
    if (path !== sep && accessTo(path) === 'write') mounts.set(path, bind(path, 'write'));
  }
  for (const [path, access] of rules) {
    if (access === 'hidden' && !existsSync(path)) continue;
    mounts.set(path, access === 'hidden' ? ['--tmpfs', path] : bind(path, access));
    if (access === 'hidden') emptied.add(path);
  }

  // A mount over a file is lost when an editor saves by renaming: https://man7.org/linux/man-pages/man7/mount_namespaces.7.html
  // So where we can, the agent gets a copy of the folder's listing that never had the file.
  const busy = new Set([sep, ...view.busyFolders.map(realPath)]);
  for (const [folder, secrets] of Map.groupBy(files, dirname)) {
    const isWork = accessTo(folder) === 'write' && isWithin(folder, workingDir);
    const listing = isWork || busy.has(folder) ? undefined : relist(folder, secrets, accessTo);
    if (listing) {
      mounts.set(folder, ['--tmpfs', folder, ...listing]);
      emptied.add(folder);
      continue;
    }
    looselyHidden.push(...secrets);
    for (const file of secrets.filter(existsSync).map(realPath)) {
      mounts.set(file, ['--ro-bind', '/dev/null', file]);
    }
  }

  // Later mounts cover earlier ones, so a folder must come before what is in it.
  const inOrder = [...mounts].toSorted(([a], [b]) => a.length - b.length);
  return {
    args: [
      ...inOrder.flatMap(([, args]) => args),
      // Or what the agent wrote there would vanish without a word.
      ...[...emptied].flatMap((folder) => ['--remount-ro', folder]),
    ],
    looselyHidden,
  };
}

/** Puts back all of a folder but its secrets and their copies, such as `.env~` or `.env.bak`. */
function relist(
  folder: string,
  secrets: string[],
  accessTo: (path: string) => Access,
): string[] | undefined {
  const entries = readdirSync(folder, { withFileTypes: true });
  if (entries.length > MOST_ENTRIES) return undefined;
  const names = secrets.map((file) => RegExp.escape(basename(file))).join('|');
  const secret = new RegExp(`^[.#]?(${names})($|[.~#-])`);
  return entries
    .filter(({ name }) => !secret.test(name))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) return ['--symlink', readlinkSync(path), path];
      return bind(path, accessTo(path));
    });
}

function bind(path: string, access: Access): string[] {
  return [access === 'write' ? '--bind-try' : '--ro-bind-try', path, path];
}

/** Whether a sandbox that was started with these arguments can write in a folder. */
export function leavesWritable(args: string[], folder: string): boolean {
  const path = realPath(folder);
  const topmost = args.slice(0, args.indexOf('--')).findLast((flag, index) => {
    const isBind = /^--(ro-)?bind/.test(flag);
    const target = isBind ? args[index + 2] : flag === '--tmpfs' && args[index + 1];
    return target && isWithin(path, target);
  });
  return topmost?.startsWith('--bind') ?? false;
}
