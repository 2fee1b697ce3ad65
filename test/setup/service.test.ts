import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { launchd } from '../../src/cli/service/units.ts';
import { describeNeeding } from '../support/programs.ts';
import { Machine } from './machine.ts';

const DISCORD = { discord: { bot_token: '${DISCORD_BOT_TOKEN}', allowed_users: ['1'] } };
const unitOf = ({ home }: Machine) => join(home, '.config/systemd/user/longthread.service');

// A machine's PATH has no real systemctl, so these tests cannot reach a real service manager.
describeNeeding(['systemd-analyze'], 'under systemd', () => {
  test('the unit keeps an awkward path and PATH as they are, and holds no token', async () => {
    await using machine = new Machine();
    const folder = join(machine.home, `Ada's "100%" $HOME \\ é`);
    const config = join(folder, 'config.toml');
    machine.write(config, DISCORD);
    machine.write(join(folder, '.env'), 'DISCORD_BOT_TOKEN=secret-from-the-file');
    Object.assign(machine.env, { PATH: `${machine.bin}:${folder}`, KIRO_API_KEY: 'secret-key' });
    for (const name of ['systemctl', 'loginctl'])
      machine.addProgram(name, 'echo "$@$KIRO_API_KEY" >> calls');

    const { exitCode, stdout } = await machine.run('service', 'install', '--config', config);
    expect([exitCode, stdout]).toEqual([
      0,
      expect.stringContaining('Only this shell has KIRO_API_KEY'),
    ]);
    expect(machine.read(unitOf(machine))).not.toContain('secret');
    expect(machine.read(join(machine.dir, 'calls')).trim().split('\n')).toEqual([
      '--user daemon-reload',
      '--user enable longthread.service',
      '--user restart longthread.service',
      'enable-linger',
    ]);

    // At this level it prints the unit as it has understood it.
    const env = {
      PATH: process.env.PATH,
      HOME: machine.home,
      XDG_RUNTIME_DIR: machine.dir,
      SYSTEMD_LOG_LEVEL: 'debug',
    };
    const verified = spawnSync('systemd-analyze', ['--user', 'verify', unitOf(machine)], {
      env,
      encoding: 'utf8',
    });
    expect(verified.status).toBe(0);
    expect(verified.stdout).toContain('StandardOutput: append\n');
    expect(verified.stdout).toContain(`Environment: PATH=${machine.env.PATH}\n`);
    expect(verified.stdout).toContain(`start --config "${config.replaceAll(/["$\\]/g, '\\$&')}"\n`);
  });

  test('the console’s link goes to state_dir, and only the log to the journal', async () => {
    await using machine = new Machine();
    const stateDir = join(machine.home, '100% state');
    machine.write(machine.configFile, { state_dir: stateDir });
    const { stdout } = await machine.run('service', 'install', '--no-start');
    expect(stdout).toContain(`grep '^Console:' '${stateDir}/service.log'`);
    expect(machine.read(unitOf(machine))).toContain(
      `StandardOutput=append:${machine.home}/100%% state/service.log\nStandardError=journal\n`,
    );
  });

  test('with no service manager it says what is left to do', async () => {
    await using machine = new Machine();
    machine.write(machine.configFile, {});
    const { exitCode, stderr } = await machine.run('service', 'install');
    expect(exitCode).toBe(1);
    expect(stderr).toMatch(/not running \(there is no systemctl\).*systemctl --user enable/s);
    expect(existsSync(unitOf(machine))).toBe(true);
  });
});

test('a token that only the shell has is refused, since the service would lack it', async () => {
  await using machine = new Machine();
  machine.write(machine.configFile, DISCORD);
  machine.env.DISCORD_BOT_TOKEN = 'only-in-the-shell';
  const { exitCode, stderr } = await machine.run('service', 'install');
  expect(exitCode).toBe(1);
  expect(stderr).toContain('Add DISCORD_BOT_TOKEN=... to the .env');
  expect(existsSync(unitOf(machine))).toBe(false);
});

test("a path stays text in launchd's file", () => {
  const service = {
    name: 'ops',
    command: ['/R&D <1>/node'],
    env: { PATH: '/a&b' },
    stateDir: '/s',
    stopSecs: 60,
  };
  const { file, text } = launchd(service, '/Users/ada', 501);
  expect(file).toBe('/Users/ada/Library/LaunchAgents/longthread-ops.plist');
  expect(text).toContain('<array><string>/R&#38;D &#60;1&#62;/node</string></array>');
  expect(text).toContain('<key>PATH</key><string>/a&#38;b</string>');
});
