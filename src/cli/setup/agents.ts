import * as clack from '@clack/prompts';
import { execa } from 'execa';
import { environmentOf } from '../../agents/launch.ts';
import { agentSchema, defaultAgentName, resolveAgent } from '../../config/agent.ts';
import { isTable } from '../../config/document.ts';
import { findProgram } from '../../config/find-program.ts';
import { PRESETS } from '../../config/presets.ts';
import { SetupError } from '../../config/setup-error.ts';
import type { Environment } from '../../config/variables.ts';
import { commandLine } from '../self.ts';
import { answer } from './ask.ts';
import type { Draft } from './draft.ts';

function installedPresets(env: Environment): string[] {
  return Object.entries(PRESETS)
    .filter(([, { command }]) => findProgram(command, env))
    .map(([name]) => name);
}

/** The presets that are installed. If none is, it offers to install one, or says how. */
export async function requireAgents(
  env: Environment,
  isAttended: boolean,
): Promise<[string, ...string[]]> {
  if (isAttended && installedPresets(env).length === 0) await offerInstall(env);
  const [first, ...others] = installedPresets(env);
  if (first) return [first, ...others];
  const lines = Object.values(PRESETS).map(
    ({ label, install }) => `  ${label.padEnd(13)}${install}`,
  );
  throw new SetupError(
    [
      'No coding agent was found on PATH. Install one, and try again in a new terminal:',
      ...lines,
      `To look around with no agent and no account, run \`${commandLine('demo')}\`.`,
    ].join('\n'),
  );
}

async function offerInstall(env: Environment): Promise<void> {
  const options = Object.entries(PRESETS).map(([value, { label, install }]) => ({
    value,
    // Claude Code and Codex speak ACP only through an adapter.
    label: findProgram(value, env) ? `${label} (you have it, but not its ACP program)` : label,
    hint: `runs: ${install}`,
  }));
  const name = await answer(
    clack.select({
      message: 'No coding agent is installed. Install one now?',
      options: [{ value: '', label: 'No, show me how' }, ...options],
    }),
  );
  const preset = PRESETS[name];
  if (!preset) return;

  clack.log.step(preset.install);
  // What any agent inherits, and npm's settings for where it fetches from and installs to.
  const inherit_env = ['TERM', 'npm_config_prefix', 'NPM_CONFIG_PREFIX', 'NPM_CONFIG_REGISTRY'];
  const installer = resolveAgent(name, agentSchema.parse({ command: 'bash', inherit_env }), String);
  const { failed } = await execa('bash', ['-o', 'pipefail', '-c', preset.install], {
    env: environmentOf(installer, env),
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  });
  if (failed)
    throw new SetupError(`That failed, as it says above. To try again: ${preset.install}`);
  clack.log.success(`${preset.label} is installed. To log it in: ${preset.login}`);
}

export function addAgents(draft: Draft, presets: string[]): void {
  for (const preset of presets) draft.set(['agents', preset, 'preset'], preset);
}

/** Adds agents, and removes none. It replaces the default only if that is a preset that is missing. */
export async function chooseAgents(draft: Draft, env: Environment): Promise<void> {
  const tables = draft.get(['agents']);
  const named = isTable(tables) ? Object.keys(tables) : [];
  const main = agentSchema.safeParse(draft.expand(draft.get(['agent']))).data;
  let current = main ? defaultAgentName(main) : named[0];
  const isMissing = main
    ? !main.command && !main.args && !installedPresets(env).includes(defaultAgentName(main))
    : !draft.get(['agent']) && named.length === 0;

  const options = (presets: string[]): { value: string; label?: string }[] =>
    presets
      .filter((name) => name !== current && !named.includes(name))
      .map((value) => ({ value, label: PRESETS[value]?.label }));
  const defaults = isMissing ? options(await requireAgents(env, true)) : [];
  if (defaults.length > 0) {
    const message = 'Which agent should answer by default?';
    current = await answer(clack.select({ message, options: defaults }));
    draft.set(['agent', 'preset'], current);
  } else if (current) {
    clack.log.info(`The default agent stays ${current}.`);
  }

  const more = options(installedPresets(env));
  if (more.length === 0) return;
  const message = 'Which others may a thread switch to?';
  addAgents(draft, await answer(clack.multiselect({ message, options: more, required: false })));
}
