import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { execa } from 'execa';
import { environmentOf } from '../../agents/launch.ts';
import { findProgram } from '../../config/find-program.ts';
import { loadOptions, loadSettings, type LoadedSettings } from '../../config/load.ts';
import { realPath } from '../../config/paths.ts';
import { SetupError } from '../../config/setup-error.ts';
import { shellWord } from '../../config/shell-word.ts';
import type { Environment } from '../../config/variables.ts';
import { ENTRY_POINT } from '../self.ts';
import { launchd, outputFile, systemd, type Plan } from './units.ts';

/** Written into the service's file. None of them is a secret. */
const KEPT = /^(PATH|LANG|TZ|TEMPORAL_CLI|XDG_(CONFIG|DATA|STATE|CACHE)_HOME)$/;
/** The service manager sets these itself, and its own commands need them. */
const OF_THE_SESSION = /^(HOME|USER|LOGNAME|SHELL|TMPDIR|LANGUAGE|LC_.*|XDG_.*|DBUS_.*)$/;
/** Beyond the wait for running turns, for stopping agents and Temporal. */
const SHUTDOWN_SECS = 40;
const STEP_MS = 120_000;

/** `longthread service install` */
export async function installService(flags: { config?: string; start: boolean }): Promise<void> {
  const options = loadOptions(flags.config);
  const { env, home } = options;
  const here = await loadSettings(options);
  const { file, settings } = here;
  const kept = only(KEPT, env);
  const plain = { ...only(OF_THE_SESSION, env), ...kept };
  const there = await loadSettings({ ...options, file, env: plain }).catch((error: unknown) => {
    if (!(error instanceof SetupError)) throw error;
    throw new SetupError(`A service does not get this shell's variables. ${error.message}`);
  });
  if (settings.temporal.address !== there.settings.temporal.address) {
    throw new SetupError(
      'TEMPORAL_ADDRESS is set only in this shell, so the service would not find your threads. Put it in the .env file beside the settings.',
    );
  }

  const service = {
    name: settings.name,
    command: [lastingNode(env), ENTRY_POINT, 'start', '--config', file],
    env: kept,
    stateDir: settings.state_dir,
    stopSecs: settings.pool.drain_secs + SHUTDOWN_SECS,
  };
  const plan =
    process.platform === 'darwin'
      ? launchd(service, home, process.getuid?.() ?? 0)
      : systemd(service, home, env);
  try {
    await mkdir(settings.state_dir, { recursive: true, mode: 0o700 });
    await mkdir(dirname(plan.file), { recursive: true });
    await writeFile(plan.file, plan.text);
  } catch (cause) {
    throw new SetupError(`Cannot write the service: ${(cause as Error).message}`, { cause });
  }
  console.log(`Wrote ${plan.file}.`);
  const lost = lostVariables(here, there);
  if (lost) console.log(`Only this shell has ${lost}. If an agent needs one, add it to .env.`);

  if (flags.start) await run(plan, plain);
  else console.log(`To start it:\n${listing(plan.steps)}`);
  console.log(`For the console's link: ${line(['grep', '^Console:', outputFile(service)])}`);
  console.log(`For the log: ${line(plan.logs)}`);
  console.log(`To remove it: ${line(plan.stop)} && ${line(['rm', plan.file])}`);
}

async function run({ steps }: Plan, env: Environment): Promise<void> {
  for (const [index, { command, without }] of steps.entries()) {
    const [program = '', ...args] = command;
    const { failed, stderr, shortMessage } = await execa(program, args, {
      env,
      extendEnv: false,
      stdin: 'ignore',
      timeout: STEP_MS,
      reject: false,
    });
    if (!failed || !without) continue;
    const cause = findProgram(program, env) ? stderr || shortMessage : `there is no ${program}`;
    throw new SetupError(`${without} (${cause}). To finish:\n${listing(steps.slice(index))}`);
  }
  console.log('Started it. If longthread also runs in a terminal, it takes over once that stops.');
}

/** The name on PATH, such as Homebrew's link, outlasts an upgrade of the file that it leads to. */
function lastingNode(env: Environment): string {
  const onPath = findProgram('node', env);
  return onPath && realPath(onPath) === realPath(process.execPath) ? onPath : process.execPath;
}

function lostVariables(here: LoadedSettings, there: LoadedSettings): string {
  const [before, after] = [here, there].map(
    ({ settings, env }) =>
      new Set(
        Object.values(settings.agents).flatMap((agent) => Object.keys(environmentOf(agent, env))),
      ),
  );
  return [...(before ?? [])].filter((name) => !after?.has(name)).join(', ');
}

function only(names: RegExp, env: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value && names.test(name) ? [[name, value]] : [],
    ),
  );
}

function line(words: string[]): string {
  return words.map(shellWord).join(' ');
}

function listing(steps: Plan['steps']): string {
  return steps.map(({ command }) => `  ${line(command)}`).join('\n');
}
