import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { SAFE_NAME, SAFE_NAME_ADVICE } from '../config/fields.ts';
import { isWithin, realPath } from '../config/paths.ts';
import type { ProjectSettings } from '../config/projects.ts';
import type { ProjectHome } from '../contracts/project-brief.ts';
import { WorkspaceError } from './workspace-error.ts';

/** Where things are on this host. Our own folders start with a dot, which no project's can. */
export class Folders {
  readonly #settings: () => ProjectSettings;
  readonly #root: string;

  constructor(settings: () => ProjectSettings) {
    this.#settings = settings;
    this.#root = settings().root;
  }

  isNamed(name: string): boolean {
    return this.#settings().named.has(name);
  }

  /** It may not exist. */
  home(home: ProjectHome): string {
    if (home.kind === 'root') return this.#underRoot(nameOf(home));
    const path = this.#settings().named.get(nameOf(home));
    if (path) return realPath(path);
    throw new WorkspaceError(
      `No repository is named “${home.name}” on the host. Run “longthread project add” there.`,
    );
  }

  /** Where a clone grows until it is whole. */
  cloning(home: ProjectHome): string {
    return this.#underRoot('.cloning', nameOf(home));
  }

  worktree(home: ProjectHome, name: string): string {
    return this.#underRoot('.worktrees', home.kind, nameOf(home), name);
  }

  #underRoot(...names: string[]): string {
    const path = join(realPath(this.#root), ...names);
    if (realPath(path) === path) return path;
    throw new WorkspaceError(
      `“${join(...names)}” is a link, which could lead out of the projects’ root. For a repository that lives elsewhere, run “longthread project add” on the host.`,
    );
  }
}

function nameOf(home: ProjectHome): string {
  const name = home.kind === 'root' ? home.folder : home.name;
  if (SAFE_NAME.test(name)) return name;
  throw new WorkspaceError(`A project’s name ${SAFE_NAME_ADVICE}`);
}

/** A folder of a project, by a path from chat. `top` has no links in it. */
export function inside(top: string, subfolder = ''): string {
  const steps = subfolder.toLowerCase().split('/');
  const isPlain =
    !isAbsolute(subfolder) &&
    /^\P{Cc}{0,255}$/u.test(subfolder) &&
    !steps.some((step) => step === '..' || step === '.git');
  const path = isPlain ? realPath(join(top, subfolder)) : undefined;
  if (path && isWithin(path, top)) return path;
  throw new WorkspaceError(
    'The folder must lie inside the project, and be named from its top, such as packages/web.',
  );
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
