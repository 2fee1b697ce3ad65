import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import type { AgentSettings } from '../config/agent.ts';
import { findProgram } from '../config/find-program.ts';
import { SetupError } from '../config/setup-error.ts';
import { causeOf } from './errors.ts';

export interface Launch {
  command: string;
  args: string[];
}

const ALWAYS_INHERITED = [
  ['HOME', 'PATH', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'XDG_*'],
  ['LANG', 'LANGUAGE', 'LC_*', 'TZ'],
  ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((n) => [n, n.toLowerCase()]),
  ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'],
].flat();

/** The bridge's own variables reach an agent only by their full name, never by a pattern. */
const OURS = /^(DISCORD|SLACK|TEMPORAL|LONGTHREAD)_/;

function matches(name: string, pattern: string): boolean {
  if (name === pattern) return true;
  const expression = pattern
    .split('*')
    .map((part) => RegExp.escape(part))
    .join('.*');
  return !OURS.test(name) && new RegExp(`^${expression}$`).test(name);
}

/** The whole environment of one agent process. */
export function environmentOf(agent: AgentSettings, bridge: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { preset } = agent;
  const patterns = [...ALWAYS_INHERITED, ...(preset?.keyEnv ?? []), ...agent.inherit_env];
  const inherited = Object.entries(bridge).filter(([name]) =>
    patterns.some((pattern) => matches(name, pattern)),
  );
  const passwords = (preset?.passwordEnv ?? []).map((name) => [name, randomBytes(24).toHex()]);
  return sparingLoopback({
    ...Object.fromEntries([...inherited, ...passwords]),
    ...preset?.env,
    ...(agent.permissions === 'allow' ? {} : preset?.ask?.env),
    ...agent.env,
  });
}

/** Our tools are on loopback. A proxy could not reach them, and would be shown the token. */
function sparingLoopback(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!Object.keys(env).some((name) => /^(https?|all)_proxy$/i.test(name))) return env;
  // Programs differ in which spelling they read, and `*` counts only when it stands alone.
  const extended = (hosts = ''): string =>
    hosts.trim() === '*'
      ? hosts
      : [...new Set([...hosts.split(/[\s,]+/), '127.0.0.1', 'localhost'])]
          .filter(Boolean)
          .join(',');
  const { NO_PROXY: upper, no_proxy: lower } = env;
  return { ...env, NO_PROXY: extended(upper || lower), no_proxy: extended(lower || upper) };
}

export function launchOf({ command, args, preset, permissions }: AgentSettings): Launch {
  const refused = preset?.refusesTrustWith && args.join('=').includes(preset.refusesTrustWith);
  const trustFlags = permissions === 'allow' && !refused ? (preset?.trustFlags ?? []) : [];
  const added = args.some((arg) => trustFlags.includes(arg)) ? [] : trustFlags.slice(0, 1);
  return { command, args: [...args, ...added, ...(preset?.ourTools?.args ?? [])] };
}

/** Makes the agent's folder and checks that its command is installed. */
export async function prepare(agent: AgentSettings, bridge: NodeJS.ProcessEnv): Promise<void> {
  try {
    await mkdir(agent.working_dir, { recursive: true });
  } catch (error) {
    throw new SetupError(
      `The folder ${agent.working_dir} cannot be made (${causeOf(error)}). ` +
        `Set working_dir of the agent "${agent.name}" to a folder that you can write to.`,
    );
  }
  if (!findProgram(agent.command, environmentOf(agent, bridge))) {
    const install = agent.preset ? `Install it with \`${agent.preset.install}\`` : 'Install it';
    throw new SetupError(
      `The command "${agent.command}" of the agent "${agent.name}" is not installed, or not on ` +
        `PATH. ${install}, or set the agent's preset or command to one that you have.`,
    );
  }
}
