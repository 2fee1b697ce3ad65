import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import type { Finding } from '../../src/cli/doctor/finding.ts';
import { startDiscord } from '../support/discord/simulator.ts';
import { Longthread, section } from '../support/longthread.ts';
import { describeNeeding } from '../support/programs.ts';
import { startSlack } from '../support/slack/simulator.ts';
import { Machine } from './machine.ts';

const SPEECH_KEY = 'speech-key-123456';

async function examine(machine: Machine, config: object | string) {
  machine.write(machine.configFile, config);
  const { stdout, exitCode } = await machine.run('doctor', '--json');
  const { ok, findings } = JSON.parse(stdout) as { ok: boolean; findings: Finding[] };
  expect(exitCode).toBe(ok ? 0 : 1);
  const all = (wanted: string) =>
    findings
      .filter(({ status }) => status === wanted)
      .map(({ check, message }) => `${check}: ${message}`);
  return { ok, stdout, fine: all('ok'), warnings: all('warn'), failures: all('fail') };
}

async function speechService() {
  const server = createServer(({ headers }, response) => {
    response.statusCode = headers.authorization === `Bearer ${SPEECH_KEY}` ? 200 : 401;
    response.end(JSON.stringify({ data: [{ id: 'whisper-large-v3-turbo' }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const base_url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(server, { table: { enabled: true, base_url, api_key: SPEECH_KEY } });
}

const matching = (...patterns: RegExp[]) => patterns.map((each) => expect.stringMatching(each));

test('a sound installation passes, with no identify, no socket and no prompt', async () => {
  await using discord = await startDiscord();
  await using slack = await startSlack();
  await using speech = await speechService();
  await using machine = await new Machine().withTemporal();
  const agent = machine.agent.table();
  const config = { ...section(discord), ...section(slack), agent, stt: speech.table };
  const { ok, fine, failures, stdout } = await examine(machine, config);
  expect([ok, failures]).toEqual([true, []]);
  expect(fine).toEqual(
    expect.arrayContaining(
      matching(
        /discord channels: .*#main in Acme/,
        /slack app_token/,
        /slack channels: .*#main/,
        /speech-to-text/,
        /^temporal: .*version \d/,
      ),
    ),
  );
  expect(stdout).not.toContain('simulated');
  expect([discord.gateway.counts.identifies, slack.socketsOpened]).toEqual([0, 0]);
  expect(discord.calls.filter(({ method }) => method !== 'GET')).toEqual([]);
  expect(machine.agent.events('new')).toHaveLength(1);
  expect(machine.agent.events('prompt')).toEqual([]);
  expect(machine.agent.running()).toEqual([]);
});

test('every fault is named at once, each with its fix', async () => {
  await using discord = await startDiscord();
  await using slack = await startSlack({ withoutScopes: ['files:read'] });
  await using speech = await speechService();
  await using machine = new Machine();
  discord.moderator.deny(discord.channels.main, 'CreatePublicThreads');
  machine.env.TEMPORAL_CLI = join(machine.dir, 'missing');
  machine.write(machine.envFile, 'UNUSED=1');
  const { failures, warnings } = await examine(machine, {
    ...section(discord),
    ...section(slack, { allowed_channels: [slack.channels.unjoined] }),
    stt: { ...speech.table, api_key: 'expired-key-1' },
    agents: {
      absent: { preset: 'codex' },
      out: { ...machine.agent.table('--needs-login'), auth_command: 'my-agent login' },
      broken: machine.agent.table('--exit-at-start', 'no licence'),
      trusted: { ...machine.agent.table(), permissions: 'allow' },
    },
  });
  expect(failures).toEqual(
    matching(
      /^temporal: TEMPORAL_CLI .* not a program/,
      /^discord channels: .*lacks Create Public Threads in #main. Grant/,
      /^slack channels: .*\/invite @bot/,
      /^speech-to-text: .*401. Check \[stt] api_key/,
      /^agent absent program: .*npm install/,
      /^agent out login: .*my-agent login/,
      /^agent broken handshake: .*no licence/s,
    ),
  );
  expect(warnings).toEqual(
    expect.arrayContaining(
      matching(
        /chmod 600/,
        /files:read/,
        /trusted permissions/,
        /trusted confinement: .*apt install/,
      ),
    ),
  );
});

test('settings that do not load are a finding too', async () => {
  await using machine = new Machine();
  const { failures } = await examine(machine, '[pool]\nmax_sesions = 2');
  expect(failures).toEqual(matching(/^settings: .*max_sessions/s));
});

test('another Temporal server is checked for its namespace and its signing key', async () => {
  await using machine = new Machine();
  const agent = machine.agent.table();
  const signing_key = 'the-key-that-it-was-started-with';
  await using host = await new Longthread({ agent, temporal: { signing_key } }).start();
  const check = async (keys: object) => {
    const temporal = { address: host.temporalAddress, signing_key, ...keys };
    return (await examine(machine, { agent, temporal })).failures;
  };
  expect(await check({})).toEqual([]);
  expect(await check({ namespace: 'other' })).toEqual(matching(/has no namespace "other"/));
  expect(await check({ signing_key: 'another-key-altogether' })).toEqual(
    matching(/another signing key/),
  );
}, 120_000);

const canConfine =
  spawnSync('bwrap', ['--bind', '/', '/', '--unshare-pid', '--proc', '/proc', 'true']).status === 0;

describeNeeding(['git', { met: canConfine, what: 'a bubblewrap that works' }], 'confined', () => {
  test('the agent cannot read the settings, and git is tried from where it stands', async () => {
    await using machine = await new Machine('bwrap', 'git').withTemporal();
    const agent = machine.agent.table();
    execFileSync('git', ['init', '--quiet', agent.working_dir]);
    execFileSync('git', ['-C', agent.working_dir, 'remote', 'add', 'origin', machine.dir]);
    const { ok, fine, warnings } = await examine(machine, { agent });
    expect(ok).toBe(true);
    expect(fine).toContainEqual(expect.stringMatching(/bubblewrap, and could not read/));
    expect(warnings).toEqual(expect.arrayContaining(matching(/no author/, /cannot fetch/)));
  });
});
