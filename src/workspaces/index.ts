import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { locks } from 'node:worker_threads';
import type { Logger } from 'pino';
import type { AgentSettings } from '../config/agent.ts';
import type { ProjectSettings } from '../config/projects.ts';
import type { ProjectBrief, ProjectHome } from '../contracts/project-brief.ts';
import type { FolderRequest, ProjectFolder, Report } from '../contracts/workspaces.ts';
import { changesIn, type Changes } from './changes.ts';
import { Folders, inside, isFolder } from './folders.ts';
import { Git, isRepository } from './git.ts';
import { folderGone, prepareHome } from './homes.ts';
import { mergeHome, type Occasion } from './merge.ts';
import { Shell, type ShellOptions } from './shell.ts';
import { WorkspaceError } from './workspace-error.ts';
import { Worktree } from './worktree.ts';

export { WorkspaceError };

interface WorkspacesOptions extends Pick<ShellOptions, 'confinement' | 'env' | 'mask'> {
  /** `[projects]` as it is now. */
  projects: () => ProjectSettings;
  log: Logger;
}

export interface ThreadInProject {
  project: ProjectBrief;
  /** Its `threadKey`. */
  thread: string;
  agent: AgentSettings;
}

/** The projects' files on this host, and the place where each thread works on them. */
export class Workspaces {
  readonly #options: WorkspacesOptions;
  readonly #folders: Folders;

  constructor(options: WorkspacesOptions) {
    this.#options = options;
    this.#folders = new Folders(options.projects);
  }

  has(home: ProjectHome): boolean {
    try {
      return isFolder(this.#folders.home(home));
    } catch (error) {
      if (error instanceof WorkspaceError) return false;
      throw error;
    }
  }

  prepare(
    request: FolderRequest,
    agent: AgentSettings,
    signal?: AbortSignal,
  ): Promise<ProjectFolder> {
    return explained(() => prepareHome(request, this.#folders, this.#shell(agent, signal)));
  }

  /** The folder that `open` gives, whether or not it exists now. */
  locate({ project, thread }: Omit<ThreadInProject, 'agent'>): string {
    const { home, own } = this.#place(project, thread);
    return inside(own?.path ?? home, project.subfolder);
  }

  /** Makes the thread's worktree if it needs one. It waits for a merge or clean-up under way. */
  open(
    request: ThreadInProject & { signal: AbortSignal; note: (text: string) => void },
  ): Promise<{ cwd: string; branch?: string }> {
    const { project, signal, note } = request;
    return this.#alone(request, signal, async (worktree) => {
      if (worktree && !worktree.isReady) await worktree.make(project.setup, note);
      const cwd = this.locate(request);
      // Git has no empty folders, so a checkout may lack it.
      await mkdir(cwd, { recursive: true });
      return { cwd, branch: worktree?.branch };
    });
  }

  /** Frees the thread's worktree, unless it holds work that the project's own branch lacks. */
  async release(request: ThreadInProject): Promise<void> {
    const { project, thread } = request;
    if (!this.has(project.home)) return;
    await this.#alone(request, undefined, async (worktree) => {
      if (!worktree?.isReady) return;
      const outcome = (await worktree.removeIfMerged()) ? 'Removed' : 'Kept';
      this.#options.log.info({ thread, path: worktree.own.folder }, `${outcome} a worktree`);
    });
  }

  /** The patch is not masked yet. */
  async diff(request: ThreadInProject, signal?: AbortSignal): Promise<Changes> {
    const changes = await this.#alone(request, signal, async (worktree, home) => {
      needsGit(home);
      const head = await home.commit('HEAD');
      if (worktree && !worktree.isReady) {
        const tip = await worktree.tip();
        return tip ? changesIn(home, head, tip) : undefined;
      }
      const found = await changesIn(worktree?.own ?? home, head);
      if (!found || worktree) return found;
      const shared = 'Threads share this folder, so this is all that is uncommitted in it:';
      return { ...found, headline: `${shared} ${found.headline}` };
    });
    return this.#masked(changes ?? { headline: 'This thread has no changes to show.' });
  }

  /** `isWorking` is asked last thing: a turn that starts after it waits in `open`. */
  async merge(
    request: ThreadInProject,
    { isWorking, ...occasion }: Occasion & { isWorking: () => Promise<boolean> },
  ): Promise<Report> {
    const refuseIfWorking = async (): Promise<void> => {
      if (!(await isWorking())) return;
      throw new WorkspaceError(
        'The agent is still working. /merge once it ends, or /cancel first.',
      );
    };
    await refuseIfWorking();
    const report = await this.#alone(request, undefined, async (worktree, home) => {
      needsGit(home);
      if (!worktree) {
        return { headline: 'This thread works in the project’s own folder, so its work is home.' };
      }
      await refuseIfWorking();
      return worktree.withRepository(() => mergeHome(worktree, occasion));
    });
    return this.#masked(report);
  }

  /** Does one thing at a time to a thread's files. */
  #alone<T>(
    { project, thread, agent }: ThreadInProject,
    signal: AbortSignal | undefined,
    work: (worktree: Worktree | undefined, home: Git) => Promise<T>,
  ): Promise<T> {
    return explained(() =>
      locks.request(`thread ${thread}`, { signal }, () => {
        const { home, own } = this.#place(project, thread);
        if (!isFolder(home)) throw folderGone(project.name);
        const shell = this.#shell(agent, signal);
        return work(own && new Worktree(shell, { home, ...own }), new Git(shell, home));
      }),
    );
  }

  #place(
    project: ProjectBrief,
    thread: string,
  ): { home: string; own?: { path: string; branch: string } } {
    const home = this.#folders.home(project.home);
    const name = thread.replaceAll(/\W/g, '-');
    const path = this.#folders.worktree(project.home, name);
    // When worktrees are turned off, a thread that has one is not parted from its work.
    const hasOwn = existsSync(path) || (project.worktrees && isRepository(home));
    return { home, own: hasOwn ? { path, branch: `longthread/${name}` } : undefined };
  }

  #shell(agent: AgentSettings, signal: AbortSignal | undefined): Shell {
    return new Shell({ ...this.#options, agent, signal });
  }

  #masked<T extends Report>(report: T): T {
    const { mask } = this.#options;
    const { headline, files } = report;
    return { ...report, headline: mask.text(headline), files: files && mask.text(files) };
  }
}

function needsGit({ folder }: Git): void {
  if (isRepository(folder)) return;
  throw new WorkspaceError('This project is no git repository. Ask the agent to run git init.');
}

/** A full disk or a missing right is the host's to mend, and no reason to try again. */
async function explained<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (!Error.isError(cause) || !('syscall' in cause)) throw cause;
    throw new WorkspaceError(`The host could not use the project’s folder: ${cause.message}`, {
      cause,
    });
  }
}
