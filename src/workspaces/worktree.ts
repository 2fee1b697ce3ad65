import { existsSync } from 'node:fs';
import { mkdir, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { locks } from 'node:worker_threads';
import { WORKSPACE_LIMITS } from '../contracts/workspaces.ts';
import { listOf } from './changes.ts';
import { Git } from './git.ts';
import type { Shell } from './shell.ts';

/** Patterns as in .gitignore. Only files that match and are ignored too are copied, links as links. */
const INCLUDE_FILE = '.worktreeinclude';
const COPY_INCLUDED = `
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  git ls-files -z --others --ignored --exclude-from=${INCLUDE_FILE} >"$scratch/listed"
  git check-ignore -z --stdin <"$scratch/listed" >"$scratch/ignored" || [ $? = 1 ]
  tar -cf "$scratch/files" --null -T "$scratch/ignored"
  tar -xf "$scratch/files" -C "$1"`;

/** One thread's checkout of a project, on a branch of its own. */
export class Worktree {
  readonly branch: string;
  readonly home: Git;
  readonly own: Git;
  readonly #shell: Shell;
  /** Exists from before the first file until after the set-up, so no agent has worked beside it. */
  readonly #unfinished: string;

  constructor(shell: Shell, { home, path, branch }: Record<'home' | 'path' | 'branch', string>) {
    this.branch = branch;
    this.home = new Git(shell, home);
    this.own = new Git(shell, path);
    this.#shell = shell;
    this.#unfinished = `${path}.unfinished`;
  }

  get isReady(): boolean {
    return existsSync(this.own.folder) && !existsSync(this.#unfinished);
  }

  /** The last commit of its branch, which outlives a folder that someone deletes. */
  tip(): Promise<string | undefined> {
    return this.home.commit(`refs/heads/${this.branch}`);
  }

  /** Starts over if an earlier try was cut short. */
  async make(setup: string | undefined, note: (text: string) => void): Promise<void> {
    const path = this.own.folder;
    await mkdir(this.#unfinished, { recursive: true });
    await erase(path);
    await this.withRepository(() => this.#register());
    await this.own.run(['reset', '--quiet', '--hard']);
    if (existsSync(join(this.home.folder, INCLUDE_FILE))) await this.#copyIncluded(note);
    if (setup) await this.#setUp(setup, note);
    await rmdir(this.#unfinished);
  }

  /** Removes the checkout and its branch, if the project's own branch has all that is in them. */
  async removeIfMerged(): Promise<boolean> {
    const { home, own } = this;
    const everything = ['--untracked-files=normal', '--ignore-submodules=none'];
    if (await own.run(['status', '--porcelain', ...everything])) return false;
    const [start, tip] = [await this.#start(), await this.tip()];
    // The agent may have left its branch, so both count.
    for (const commit of [await own.commit('HEAD'), tip]) {
      if (commit && !(await home.contains(start, commit))) return false;
    }

    // Moved aside first, since a half-deleted checkout would look like the thread's own deletions.
    // Git refuses to move one that is locked, or has submodules with histories of their own.
    const aside = `${own.folder}.removed`;
    await erase(aside);
    return this.withRepository(async () => {
      if ((await home.attempt(['worktree', 'move', '--force', own.folder, aside])).code !== 0) {
        return false;
      }
      if (tip) await home.run(['update-ref', '-d', `refs/heads/${this.branch}`, tip]);
      await home.run(['worktree', 'remove', '--force', aside]);
      return true;
    });
  }

  /** One at a time for each project. Git trips over a worktree that another git is just adding. */
  withRepository<T>(work: () => Promise<T>): Promise<T> {
    return locks.request(`repository ${this.home.folder}`, work);
  }

  async #register(): Promise<void> {
    const { home, branch } = this;
    if (!(await this.tip())) {
      await home.run(['branch', '--no-track', branch, await this.#start()]);
    }
    // Twice, to take over the locked entry that a killed git leaves: https://git-scm.com/docs/git-worktree#_options
    const flags = ['--quiet', '--force', '--force', '--no-checkout'];
    await home.run(['worktree', 'add', ...flags, this.own.folder, branch]);
  }

  /** Where there is no commit yet, all threads start from the same empty one. */
  async #start(): Promise<string> {
    const { home } = this;
    return (await home.commit('HEAD')) ?? home.makeCommit(await home.emptyTree(), [], 'Start', 0);
  }

  /** What this checkout does not ignore cannot stay: it would pass for work, and be committed. */
  async #copyIncluded(note: (text: string) => void): Promise<void> {
    const { home, own } = this;
    await home.script(COPY_INCLUDED, own.folder);
    const exposed = await own.run(['ls-files', '--others', '--exclude-standard']);
    if (!exposed) return;
    await own.run(['clean', '--quiet', '-d', '--force', '--force']);
    note(
      `I left out these files of ${INCLUDE_FILE}, since no committed rule ignores them. Commit the .gitignore, and new threads get them:\n${listOf(exposed.split('\n'))}`,
    );
  }

  /** A failure does not stop the thread, whose agent may well be able to mend it. */
  async #setUp(setup: string, note: (text: string) => void): Promise<void> {
    note('Running the project’s set-up command in this thread’s worktree.');
    const { code, complaint } = await this.#shell.run('/bin/sh', ['-c', `exec >&2\n${setup}`], {
      cwd: this.own.folder,
      minutes: WORKSPACE_LIMITS.setupMinutes,
    });
    if (code !== 0) note(`The set-up command failed, so I go on without it: ${complaint}`);
  }
}

function erase(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}
