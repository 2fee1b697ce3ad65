import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { prepareBridge } from '../support/conversation.ts';
import { describeNeeding } from '../support/programs.ts';
import { temporalCli } from '../support/temporal.ts';
import { ROOT } from './chart.ts';
import { install } from './install.ts';
import { Program } from './program.ts';

const checkout = { met: existsSync(join(ROOT, '.git')), what: 'a git checkout' };

describeNeeding(['git', checkout], 'the last commit, installed from a git URL', () => {
  test('holds a conversation', async () => {
    await using folder = await install(() => `git+${pathToFileURL(ROOT).href}`);
    await using bridge = await prepareBridge({ platforms: ['discord'] });
    const { configFile, home } = bridge.longthread;
    await using program = new Program(
      [join(folder.path, 'node_modules/.bin/longthread'), 'start', '--config', configFile],
      { cwd: home, env: { PATH: process.env.PATH, HOME: home, TEMPORAL_CLI: await temporalCli() } },
    );
    await program.until('Ready.');
    await bridge.on('discord').mention('hello').shows('echo: hello');
    expect(await program.stop()).toBe(0);
  }, 400_000);
});
