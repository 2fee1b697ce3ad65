import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { ROOT } from '../../scripts/packages.ts';
import { shellWord } from '../../src/config/shell-word.ts';
import { PRESETS } from '../../src/config/presets.ts';
import { cacheFolder } from '../../src/temporal/cli.ts';
import { ScriptedAgent } from '../../test/support/scripted-agent-handle.ts';
import { until } from '../../test/support/until.ts';
import { WebDriver } from '../../test/support/web/simulator.ts';
import type { Run } from '../run.ts';
import { printTable } from '../tables.ts';

const PATIENCE_MS = 600_000;
/** Where packages come from stays as this user has it. */
const SOURCES = /^(npm_config_|conda|mamba_|ssl_cert_|node_extra_ca_certs$)|_(proxy|ca_bundle)$/i;

/** The home folder is empty, and so are npm's cache and Temporal's, unless `warm` lends this user's. */
export async function firstAnswer({ warm }: Run): Promise<void> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), 'first-answer-'));
  const at = (name: string) => join(scratch.path, name);
  for (const folder of ['home', 'bin']) mkdirSync(at(folder));

  // Under the first preset's name, it is the default even where real agents are installed.
  const { command, args } = new ScriptedAgent(at('agent')).table();
  const script = `#!/bin/sh\nexec ${[command, ...args].map(shellWord).join(' ')}\n`;
  writeFileSync(join(at('bin'), Object.values(PRESETS)[0]!.command), script, { mode: 0o755 });

  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => SOURCES.test(name))),
    HOME: at('home'),
    PATH: `${at('bin')}${delimiter}${process.env.PATH}`,
    npm_config_userconfig: npmSetting('userconfig'),
    npm_config_cache: warm ? npmSetting('cache') : at('npm-cache'),
    ...(warm
      ? { XDG_CACHE_HOME: cacheFolder(process.env), TEMPORAL_CLI: process.env.TEMPORAL_CLI }
      : { MAMBA_ROOT_PREFIX: at('mamba'), CONDA_PKGS_DIRS: at('mamba/pkgs') }),
  };

  const rows: [string, number][] = [];
  const startedAt = performance.now();
  const reached = (step: string) => rows.push([step, (performance.now() - startedAt) / 1000]);

  execFileSync('git', ['clone', '--quiet', '--no-local', ROOT, at('clone')]);
  reached('Cloned');
  const child = spawn('npm', ['start'], {
    cwd: at('clone'),
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(child, 'close');
  let printed = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (printed += text));

  async function prints(words: string): Promise<void> {
    await until(() => printed.includes(words) || child.exitCode !== null, PATIENCE_MS);
    if (child.exitCode !== null) throw new Error(`npm start ended early:\n${printed}`);
  }

  try {
    await prints('Health:');
    reached('Packages installed, and agents found');
    await prints('Ready.');
    reached('Temporal fetched and started, and the link printed');
    const link = /Console: (\S+)/.exec(printed)![1]!;
    // A checkout bundles the page on the first visit.
    const page = await fetch(link);
    if (!page.ok) throw new Error(`The console answered ${page.status}: ${await page.text()}`);
    reached('The page served');
    await using chat = new WebDriver(() => link);
    const { thread } = chat.say('hello');
    await until(() => chat.messages(thread).some(({ text }) => text.includes('echo: hello')));
    reached('The first answer shown');
  } finally {
    child.kill('SIGTERM');
    await closed;
  }

  printTable(
    'Fresh clone to first answer (s)',
    `Since the start of \`git clone\`, with ${warm ? 'warm' : 'empty'} caches and the scripted agent.`,
    ['Step', 'Elapsed'],
    rows,
  );
}

function npmSetting(key: string): string {
  return execFileSync('npm', ['config', 'get', key], { encoding: 'utf8' }).trim();
}
