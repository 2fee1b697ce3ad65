import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CommandResult, RunOptions, Shell } from './shell.ts';
import { WorkspaceError } from './workspace-error.ts';

/** These outrank the repository's own. https://git-scm.com/docs/git-config#_variables */
const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'color.ui=false',
  'checkout.workers=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

/** https://git-scm.com/docs/git#_environment_variables */
const VARIABLES = {
  GIT_ALLOW_PROTOCOL: 'https:http:ssh:git',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  LC_ALL: 'C',
};

type Options = Omit<RunOptions, 'cwd'>;

export function isRepository(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

/** Git, in one folder. */
export class Git {
  readonly folder: string;
  readonly #shell: Shell;

  constructor(shell: Shell, folder: string) {
    this.#shell = shell;
    this.folder = folder;
  }

  /** For a command whose failure the caller explains. */
  attempt(args: string[], options?: Options): Promise<CommandResult> {
    return this.#start('git', [...SETTINGS, ...args], options);
  }

  /** The command's output. */
  async run(args: string[], options?: Options): Promise<string> {
    return outputOf(await this.attempt(args, options));
  }

  /** As `run`, but undefined for status 1, which is git's way to say no. */
  async ask(args: string[]): Promise<string | undefined> {
    const result = await this.attempt(args);
    return result.code === 1 ? undefined : outputOf(result);
  }

  /** For steps that touch files, which we must not do with our own rights. */
  async script(lines: string, ...args: string[]): Promise<string> {
    const script = `git() { command git ${SETTINGS.join(' ')} "$@"; }\n${lines}`;
    return outputOf(await this.#start('/bin/sh', ['-ec', script, 'sh', ...args]));
  }

  /** The id of a commit, if there is one by that name. A new repository has no `HEAD`. */
  commit(name: string): Promise<string | undefined> {
    return this.ask(['rev-parse', '--quiet', '--verify', `${name}^{commit}`]);
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    return (await this.ask(['merge-base', '--is-ancestor', ancestor, commit])) !== undefined;
  }

  emptyTree(): Promise<string> {
    return this.run(['mktree']);
  }

  /** Makes a commit and moves no branch. The same input always gives the same id. */
  makeCommit(tree: string, parents: string[], message: string, at: number): Promise<string> {
    const env = Object.fromEntries(
      ['AUTHOR', 'COMMITTER'].flatMap((role) => [
        [`GIT_${role}_NAME`, 'longthread'],
        [`GIT_${role}_EMAIL`, 'longthread@localhost'],
        [`GIT_${role}_DATE`, `@${Math.floor(at / 1000)} +0000`],
      ]),
    );
    const lineage = parents.flatMap((parent) => ['-p', parent]);
    return this.run(['commit-tree', ...lineage, '-m', message, tree], { env });
  }

  /** The tree that committing everything would give. The files and the index stay as they are. */
  snapshot(): Promise<string> {
    return this.script(`
      index=$(git rev-parse --path-format=absolute --git-path index)
      scratch=$(mktemp -d)
      trap 'rm -rf "$scratch"' EXIT
      export GIT_INDEX_FILE="$scratch/index"
      if [ -e "$index" ]; then cp -p "$index" "$GIT_INDEX_FILE"; fi
      git add --all
      git write-tree`);
  }

  #start(command: string, args: string[], options?: Options): Promise<CommandResult> {
    // Or, in a folder that has lost its .git, git would work on a repository further up.
    const env = { ...VARIABLES, GIT_CEILING_DIRECTORIES: dirname(this.folder), ...options?.env };
    return this.#shell.run(command, args, { ...options, cwd: this.folder, env });
  }
}

export function outputOf({ code, output, complaint }: CommandResult): string {
  if (code === 0) return output.trimEnd();
  throw new WorkspaceError(
    `Git failed on the project’s host, and needs a look there: ${complaint}`,
  );
}
