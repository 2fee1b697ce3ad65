import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { execa } from 'execa';
import type { Logger } from 'pino';
import type { AgentSettings } from '../config/agent.ts';
import { findProgram } from '../config/find-program.ts';
import { isWithin, realPath } from '../config/paths.ts';
import { SetupError } from '../config/setup-error.ts';
import type { Launch } from './launch.ts';
import { planMounts, type View } from './sandbox-mounts.ts';

const PROBE_TIMEOUT_MS = 20_000;

/**
 * What root needs to build and install things. None of them can undo a mount. Without SETFCAP,
 * Codex cannot start its own sandbox: https://man7.org/linux/man-pages/man7/user_namespaces.7.html
 */
const ROOT_KEEPS = [
  'CHOWN',
  'DAC_OVERRIDE',
  'FOWNER',
  'FSETID',
  'KILL',
  'SETFCAP',
  'SETGID',
  'SETUID',
];

/**
 * In a user's sandbox, root's files seem to belong to nobody, and ssh then refuses to start if it
 * includes one: read_config_file in https://github.com/openssh/openssh-portable/blob/master/readconf.c
 */
const SSH_INCLUDES = '/etc/ssh/ssh_config.d';

interface ConfinementOptions {
  agents: AgentSettings[];
  hidden: View['hidden'];
  /** Programs that we run, such as Temporal's CLI. Our own code and Node are always read-only. */
  readOnly?: string[];
  env: NodeJS.ProcessEnv;
  log: Logger;
}

export interface Confinement {
  /** Call it for each process. Ending the command that it returns ends all that the agent started. */
  wrap(agent: AgentSettings, launch: Launch): Launch;
  /** For the start-up lines. */
  describe(agent: AgentSettings): string;
  warnings: string[];
}

/** Either the path of a bubblewrap that works, or why there is none. */
type Sandbox = { bwrap: string } | { lack: string };

/** Keeps agents from our settings, state, code and processes, where the system allows it. */
export async function prepareConfinement(options: ConfinementOptions): Promise<Confinement> {
  const { agents, hidden, readOnly = [], env, log } = options;
  const turnedOff = { lack: 'confine is "off"' };
  const system = agents.every(({ confine }) => confine === 'off') ? turnedOff : await probe(env);
  log.debug(system, 'Looked for a way to confine agents');

  function sandboxFor(agent: AgentSettings): Sandbox {
    if (agent.confine === 'off') return turnedOff;
    if (hidden.folders.map(realPath).includes(realPath(agent.working_dir))) {
      return { lack: "its working_dir holds longthread's own state. Give it another folder" };
    }
    return system;
  }

  function viewFor(agent: AgentSettings, bwrap: string): View {
    return {
      hidden,
      readOnly: [...ownCode(agent.working_dir), process.execPath, bwrap, ...readOnly],
      workingDir: agent.working_dir,
      busyFolders: [agent.env.HOME ?? env.HOME ?? homedir(), env.TMPDIR ?? tmpdir(), '/tmp'],
    };
  }

  const warnings = new Set<string>();
  for (const agent of agents) {
    const sandbox = sandboxFor(agent);
    if ('bwrap' in sandbox) {
      for (const file of planMounts(viewFor(agent, sandbox.bwrap)).looselyHidden) {
        warnings.add(
          `If ${file} is made or replaced while an agent runs, that agent can read and change it. ` +
            'Keep the config in a folder of its own, outside working_dir.',
        );
      }
    } else if (agent.confine === 'required') {
      throw new SetupError(`Agent "${agent.name}" has confine = "required", but ${sandbox.lack}.`);
    }
  }

  return {
    warnings: [...warnings],
    wrap(agent, launch) {
      const sandbox = sandboxFor(agent);
      if ('lack' in sandbox) return launch;
      const mounts = planMounts(viewFor(agent, sandbox.bwrap));
      return { command: sandbox.bwrap, args: bubblewrapArgs(mounts.args, launch) };
    },
    describe(agent) {
      const sandbox = sandboxFor(agent);
      return 'bwrap' in sandbox
        ? 'confined by bubblewrap'
        : `not confined, so it can read longthread's tokens: ${sandbox.lack}`;
    },
  };
}

async function probe(env: NodeJS.ProcessEnv): Promise<Sandbox> {
  // Sandboxes do not nest on macOS, so one of ours would break the agents that have their own.
  if (process.platform !== 'linux') {
    return { lack: 'confinement needs Linux. Run longthread in a Linux virtual machine' };
  }
  const bwrap = findProgram('bwrap', env);
  if (!bwrap) {
    return { lack: 'bubblewrap is not installed. Install it (apt install bubblewrap)' };
  }
  const trial = await execa(bwrap, bubblewrapArgs([], { command: bwrap, args: ['--version'] }), {
    reject: false,
    timeout: PROBE_TIMEOUT_MS,
  });
  if (!trial.failed) return { bwrap };
  return {
    lack:
      `bubblewrap does not work here (${trial.stderr || trial.shortMessage}). ` +
      'Allow this user to create user namespaces',
  };
}

/** https://github.com/containers/bubblewrap/blob/main/bwrap.xml */
function bubblewrapArgs(mounts: string[], { command, args }: Launch): string[] {
  const isRoot = process.getuid?.() === 0;
  const kept = isRoot ? ROOT_KEEPS.flatMap((name) => ['--cap-add', `CAP_${name}`]) : [];
  return [
    ['--bind', '/', '/'],
    mounts,
    !isRoot && existsSync(SSH_INCLUDES) ? ['--tmpfs', SSH_INCLUDES] : [],
    // No raw disks, none of our processes, and no way to type into our terminal.
    ['--dev', '/dev', '--ro-bind-try', '/sys', '/sys', '--unshare-pid', '--proc', '/proc'],
    ['--new-session', '--die-with-parent', '--cap-drop', 'ALL', ...kept],
    ['--', command, ...args],
  ].flat();
}

/** This package and those it loads, unless working on them is the agent's job. */
function ownCode(workingDir: string): string[] {
  const root = realPath(resolve(import.meta.dirname, '../..'));
  if (realPath(workingDir) === root) return [];
  const dependency = createRequire(import.meta.url).resolve('execa');
  const packages = dependency.replace(/(?<=\/node_modules)\/.*/, '');
  return isWithin(packages, root) ? [root] : [root, packages];
}
