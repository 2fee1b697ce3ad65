import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentSettings } from '../../config/agent.ts';
import { readProjects } from '../../config/projects.ts';
import { Git, isRepository } from '../../workspaces/git.ts';
import type { Shell } from '../../workspaces/shell.ts';
import { ok, warn, type Finding, type Patient } from './finding.ts';

const MOST_REPOSITORIES = 10;
const REMOTE_MINUTES = 0.5;

/** Runs git with the agent's environment and view. An agent can answer without it, so these only warn. */
export async function* checkGit(
  check: string,
  shell: Shell,
  agent: AgentSettings,
  patient: Patient,
): AsyncGenerator<Finding> {
  const git = new Git(shell, agent.working_dir);
  if ((await git.attempt(['--version'])).code !== 0) {
    return yield warn(check, 'It has no git, which projects need. Install git.');
  }
  const author = await git.attempt(['-c', 'user.useConfigOnly=true', 'var', 'GIT_AUTHOR_IDENT']);
  yield author.code === 0
    ? ok(check, `It commits as ${author.output.replace(/>.*/s, '>')}.`)
    : warn(check, 'Its commits have no author. Set user.name and user.email: git config --global');

  const { root, named } = readProjects({ ...patient, home: homedir() });
  const inRoot = existsSync(root) ? readdirSync(root).map((name) => join(root, name)) : [];
  const folders = [...new Set([agent.working_dir, ...named.values(), ...inRoot])];
  const repositories = folders.filter(isRepository);
  const remotes = await Promise.all(
    repositories
      .slice(0, MOST_REPOSITORIES)
      .map((each) => checkOrigin(check, new Git(shell, each))),
  );
  yield* remotes;
  if (repositories.length > MOST_REPOSITORIES) {
    yield ok(check, `${repositories.length - MOST_REPOSITORIES} more repositories were not tried.`);
  }
}

async function checkOrigin(check: string, git: Git): Promise<Finding> {
  // Status 2 says that there is no such remote: https://git-scm.com/docs/git-remote#_exit_status
  if ((await git.attempt(['remote', 'get-url', 'origin'])).code === 2) {
    return ok(check, `It can read ${git.folder}, which has no origin.`);
  }
  const { code, complaint } = await git.attempt(['ls-remote', 'origin', 'HEAD'], {
    minutes: REMOTE_MINUTES,
  });
  if (code === 0) return ok(check, `It can fetch in ${git.folder}.`);
  return warn(
    check,
    `It cannot fetch in ${git.folder}. Give it a credential helper or a key, or add SSH_AUTH_SOCK or GH_TOKEN to its inherit_env. Git said: ${complaint}`,
  );
}
