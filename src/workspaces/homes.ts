import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { locks } from 'node:worker_threads';
import { gitUrlRefusal } from '../contracts/git-url.ts';
import type { ProjectHome } from '../contracts/project-brief.ts';
import {
  WORKSPACE_LIMITS,
  type FolderRequest,
  type ProjectFolder,
} from '../contracts/workspaces.ts';
import { inside, isFolder, type Folders } from './folders.ts';
import { Git, isRepository } from './git.ts';
import type { Shell } from './shell.ts';
import { WorkspaceError } from './workspace-error.ts';

/** Set in the clone's own config, so that a project that is opened again is known as ours. */
const CLONED = 'longthread.cloned';

/** Makes, reuses, clones or finds a project's own folder. */
export async function prepareHome(
  request: FolderRequest,
  folders: Folders,
  shell: Shell,
): Promise<ProjectFolder> {
  const { gitUrl, subfolder, mustExist } = request;
  const home = choose(request.home, folders);
  const path = folders.home(home);
  const refusal = gitUrl === undefined ? undefined : gitUrlRefusal(gitUrl);
  if (refusal) throw new WorkspaceError(refusal);
  inside(path, subfolder);
  const git = new Git(shell, path);

  async function provide(): Promise<ProjectFolder['how']> {
    if (home.kind === 'named') {
      if (gitUrl) throw new WorkspaceError('That name is a repository’s on the host. Give no URL.');
      if (isFolder(path)) return 'named';
      throw new WorkspaceError(`The path of [projects.${home.name}] is no folder on the host.`);
    }
    if (mustExist && !isFolder(path)) throw folderGone(home.folder);
    if (!gitUrl) return (await mkdir(path, { recursive: true })) ? 'made' : 'reused';
    if (!isFolder(path) || (await readdir(path)).length === 0) {
      await clone(gitUrl, folders.cloning(home), path, shell);
      return 'cloned';
    }
    const origin = isRepository(path) && (await git.ask(['config', 'remote.origin.url']));
    if (origin && bare(origin) === bare(gitUrl)) return 'reused';
    throw new WorkspaceError(
      `The folder “${home.folder}” exists, and is no clone of that URL. Choose another name, or give no URL to use it as it is.`,
    );
  }

  const how = await locks.request(`prepare ${path}`, provide);
  if (!isFolder(inside(path, subfolder))) {
    throw new WorkspaceError(`The project has no folder “${subfolder}”.`);
  }
  const isGit = isRepository(path);
  const clonedByUs = isGit && (await git.ask(['config', '--local', CLONED])) === 'true';
  return { home, how, isGit, clonedByUs };
}

export function folderGone(project: string): WorkspaceError {
  return new WorkspaceError(
    `The folder of the project “${project}” is gone from its host. Put it back, or close the project and open it again.`,
  );
}

function choose(home: FolderRequest['home'], folders: Folders): ProjectHome {
  if (home.kind !== 'either') return home;
  const { name } = home;
  return folders.isNamed(name) ? { kind: 'named', name } : { kind: 'root', folder: name };
}

function bare(url: string): string {
  return url.replace(/(\.git)?\/?$/, '');
}

/** The project's folder appears whole or not at all. */
async function clone(url: string, scratch: string, path: string, shell: Shell): Promise<void> {
  const clear = (): Promise<void> => rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  await clear();
  await mkdir(dirname(scratch), { recursive: true });
  try {
    const { code, complaint } = await new Git(shell, dirname(scratch)).attempt(
      [
        'clone',
        '--quiet',
        '--no-recurse-submodules',
        `--config=${CLONED}=true`,
        '--',
        url,
        scratch,
      ],
      { minutes: WORKSPACE_LIMITS.cloneMinutes },
    );
    if (code !== 0) {
      throw new WorkspaceError(
        `The clone failed. Check the URL, and that the host can read it with no password prompt.\n${complaint}`,
      );
    }
    await rename(scratch, path);
  } finally {
    await clear();
  }
}
