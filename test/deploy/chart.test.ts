import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { generate } from '../../scripts/generate.ts';
import { environmentOf } from '../../src/agents/launch.ts';
import { describeNeeding } from '../support/programs.ts';
import { Release, render, ROOT } from './chart.ts';
import { settingsOf } from './settings.ts';

const ID = '1234567890123456789';
const discord = { botToken: 'the-discord-token', allowedChannels: [ID] };
const kiro = (values = {}, shared = {}) => ({
  agents: { kiro: { discord, ...values } },
  ...shared,
});
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

async function loaded(release, bot = 'team-kiro') {
  const env = release.environment(release.pod(`Deployment/${bot}`).containers[0]);
  const settings = await settingsOf(release.get(`ConfigMap/${bot}`).data['config.toml'], env);
  const agent = settings.agents[settings.default_agent];
  return { ...settings, agent, agentEnv: environmentOf(agent, env) };
}

describeNeeding(['helm'], 'the chart', () => {
  test('a token and a channel give one pod, whose agent sees no secret and no database', async () => {
    const release = await render(
      {},
      '--set=agents.kiro.discord.botToken=the-discord-token',
      `--set=agents.kiro.discord.allowedChannels[0]=${ID}`,
    );
    const settings = await loaded(release);
    expect(settings.discord).toMatchObject({ bot_token: discord.botToken, allowed_channels: [ID] });
    expect(settings.agent).toMatchObject({ working_dir: '/home/agent', permissions: 'ask' });
    expect(settings.temporal.signing_key).toHaveLength(48);
    expect(settings.http.console).toBe(false);
    expect(settings.agentEnv).toEqual({ HOME: '/home/agent' });

    const pod = release.pod('Deployment/team-kiro');
    const [[server], [main]] = [pod.initContainers, pod.containers];
    expect(pod.automountServiceAccountToken).toBe(false);
    expect(pod.volumes.filter(({ secret }) => secret)).toEqual([]);
    expect(main.securityContext.readOnlyRootFilesystem).toBe(true);
    expect(main.volumeMounts.map(({ name }) => name)).toEqual(['config', 'home', 'tmp']);
    expect([server.restartPolicy, server.env]).toEqual(['Always', undefined]);
    expect(release.get('Deployment/team-kiro').spec.strategy.type).toBe('Recreate');
  });

  test.each([
    [
      'an id that became a float',
      { discord: { ...discord, allowedUsers: [Number(ID)] } },
      "--set-string 'agents.kiro.discord.allowedUsers[0]=",
    ],
    ["a cron job's float", { cronjobs: [{ channel: Number(ID) }] }, '--set-string'],
    ['a mistyped key', { discord: { ...discord, allowedUser: [ID] } }, 'allowedUser'],
    ['a bot that is open to all', { discord: { botToken: 'x' } }, 'would let anyone'],
    ['a missing token', { slack: { enabled: true, botToken: 'xoxb-1' } }, 'slack.appToken'],
    ['no platform', { discord: { enabled: false } }, 'no chat platform'],
    ['broken TOML', { configToml: '[pool' }, 'not valid TOML'],
    ['a secret in a file', { configToml: '[stt]\napi_key = "gsk-1"' }, 'secretEnv'],
    ['two workers in one pod', { workers: 2 }, 'needs temporal.address'],
  ])('refuses %s, with the fix', async (_, values, advice) => {
    await expect(render(kiro(values))).rejects.toThrow(advice);
  });

  test('false and 0 stay as set, also over configToml', async () => {
    const release = await render(
      kiro({
        configToml: '[pool]\nwarm = 3\n[discord]\nallow_dm = true',
        discord: { ...discord, allowDm: false, maxBotTurns: 0 },
        slack: { enabled: false, botToken: 'xoxb-unused' },
        pool: { warm: 0, drainSecs: 0, sessionTtlHours: 0.5 },
        reactions: { enabled: false, timing: { debounceMs: 0 } },
        stt: { echoTranscript: false },
        persistence: { enabled: false },
        temporal: { persistence: { enabled: false } },
        containerSecurityContext: { readOnlyRootFilesystem: false },
      }),
    );
    const settings = await loaded(release);
    expect(settings).toMatchObject({
      discord: { allow_dm: false, max_bot_turns: 0 },
      pool: { warm: 0, drain_secs: 0, session_ttl_hours: 0.5 },
      reactions: { enabled: false, timing: { debounce_ms: 0 } },
      stt: { echo_transcript: false },
    });
    expect(settings.slack).toBeUndefined();
    expect(release.names.join()).not.toContain('PersistentVolumeClaim');
    const [main] = release.pod('Deployment/team-kiro').containers;
    expect(main.securityContext.readOnlyRootFilesystem).toBe(false);

    const idle = await render(kiro({ workers: 0 }, { temporal: { address: 'temporal:7233' } }));
    expect(idle.get('StatefulSet/team-kiro-worker').spec.replicas).toBe(0);
  });

  test('an upgrade that reuses older values, and so lacks keys, keeps its platform on', async () => {
    const keys = Object.keys(parse(read('helm/values.yaml')));
    const lacking = keys
      .filter((key) => !/^(agents|image)$/.test(key))
      .map((key) => `--set=${key}=null`);
    expect((await loaded(await render(kiro(), ...lacking))).discord).toMatchObject({
      allowed_channels: [ID],
    });
  });

  test('further agents share the folder of the first, unless they name their own', async () => {
    const configToml = `agents.review = { preset = "kiro" }
      agents.apart = { preset = "kiro", working_dir = "/tmp/apart" }`;
    expect((await loaded(await render(kiro({ configToml })))).agents).toMatchObject({
      review: { working_dir: '/home/agent', confine: 'off' },
      apart: { working_dir: '/tmp/apart' },
    });
  });

  test("configToml sets anything, and of secretEnv the agent gets all but the bot's own", async () => {
    const names = ['DISCORD_BOT_TOKEN', 'SPEECH_KEY', 'GH_TOKEN'];
    const configToml = `catch_up_ask_after = "2h"
      discord = { bot_token = "\${DISCORD_BOT_TOKEN}", allowed_users = [${ID}] }
      stt = { enabled = true, api_key = "\${SPEECH_KEY}" }
      agent = { command = "claude-agent-acp" }`;
    const secretEnv = names.map((name) => ({ name, secretName: 'mine', secretKey: name }));
    const bot = { configToml, secretEnv, env: { DEPTH: 0 } };
    const release = await render({ agents: { bot, kiro: { enabled: false } } });
    release.addSecret('mine', Object.fromEntries(names.map((name) => [name, `${name}!`])));

    const settings = await loaded(release, 'team-bot');
    expect(settings).toMatchObject({
      catch_up_ask_after: 7_200_000,
      discord: { bot_token: 'DISCORD_BOT_TOKEN!', allowed_users: [ID] },
      stt: { api_key: 'SPEECH_KEY!' },
    });
    expect(settings.agentEnv).toEqual({ HOME: '/home/agent', DEPTH: '0', GH_TOKEN: 'GH_TOKEN!' });
    expect(release.pod('Deployment/team-bot').containers[0].image).toMatch(/-claude$/);
    expect(release.names.join()).not.toContain('kiro');
  });

  test('existing claims and Secrets are used, and none is made', async () => {
    const release = await render(
      kiro({
        discord: { existingSecret: 'mine', allowedUsers: [ID] },
        signingKey: { existingSecret: 'mine' },
        persistence: { existingClaim: 'old-home' },
        temporal: { persistence: { existingClaim: 'old-temporal' } },
      }),
    );
    expect(release.names).toEqual(['ConfigMap/team-kiro', 'Deployment/team-kiro']);
    const { volumes } = release.pod('Deployment/team-kiro');
    const claims = volumes.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []);
    expect(claims).toEqual(['old-home', 'old-temporal']);
    release.addSecret('mine', { 'discord-bot-token': 'token', 'signing-key': 'k'.repeat(16) });
    expect((await loaded(release)).discord.bot_token).toBe('token');
  });

  test('memory follows the pool, and the grace period the drain', async () => {
    const release = await render(kiro({ pool: { maxSessions: 2, drainSecs: 100 } }));
    const pod = release.pod('Deployment/team-kiro');
    expect(pod.containers[0].resources.limits.memory).toBe(`${512 + 3 * 700}Mi`);
    expect(pod.terminationGracePeriodSeconds).toBe(125);
  });

  test('the pod restarts when its settings, token or instructions change, and only then', async () => {
    const changes = [{}, {}, { pool: { warm: 2 } }, { agentsMd: 'Be brief.' }];
    changes.push({ discord: { ...discord, botToken: 'another' } });
    const pods = await Array.fromAsync(changes, async (change) => {
      const { template } = (await render(kiro(change))).get('Deployment/team-kiro').spec;
      return template.metadata.annotations['checksum/config'];
    });
    expect(pods.map((checksum) => pods.indexOf(checksum))).toEqual([0, 0, 2, 3, 4]);
  });

  test('has the version of the package', () => {
    const { version } = JSON.parse(read('package.json'));
    expect(parse(read('helm/Chart.yaml'))).toMatchObject({ version, appVersion: version });
  });

  test('generated files are current (if not, run `node scripts/generate.ts`)', async () => {
    const files = await generate();
    expect(Object.fromEntries(Object.keys(files).map((path) => [path, read(path)]))).toEqual(files);
  });

  test('the plain manifests do not start until their placeholders are filled in', async () => {
    const files = ['configmap', 'deployment', 'secret'].map((name) => read(`k8s/${name}.yaml`));
    await expect(loaded(new Release(files.join('')), 'longthread-kiro')).rejects.toThrow(
      /bot_token[^]*allowed_channels[^]*signing_key/,
    );
  });
});
