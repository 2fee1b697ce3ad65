import { existsSync, readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { parse, stringify } from 'smol-toml';
import { Room } from '../support/conversation.ts';
import { startDiscord } from '../support/discord/simulator.ts';
import { describeNeeding } from '../support/programs.ts';
import { startSlack } from '../support/slack/simulator.ts';
import { startTemporal } from '../support/temporal.ts';
import { render } from './chart.ts';
import { composeConfig } from './compose.ts';
import { freePort } from './free-port.ts';
import { buildImage } from './image.ts';
import { startTlsProxy } from './tls-proxy.ts';

jest.setTimeout(300_000);

const NEEDS = ['helm', 'docker-compose', 'tini', 'openssl'];
/** Port 0 is any free one: all of these containers share this machine's loopback. */
const HTTP = { host: '127.0.0.1', port: 0, console: false };

/** A platform's values, as an operator would type them. */
function valuesFor({ settings, channels }) {
  const { bot_token: botToken, app_token: appToken, api_url: apiUrl } = settings;
  return { botToken, appToken, apiUrl, allowedChannels: [channels.main] };
}

describeNeeding(NEEDS, 'the packed tarball, run as a container', () => {
  let image;
  beforeAll(async () => (image = await buildImage()));
  afterAll(() => image?.[Symbol.asyncDispose]());

  /** Runs one of a pod's containers, with the volumes of the pod that is named `pod`. */
  function runContainer(release, container, pod) {
    const mounts = container.volumeMounts.filter(({ name }) => !/config|tmp/.test(name));
    return image.run({
      args: container.args,
      env: release.environment(container),
      config: release.get('ConfigMap/team-kiro').data['config.toml'],
      volumes: Object.fromEntries(mounts.map((m) => [m.mountPath, `${pod}-${m.name}`])),
    });
  }

  test("the chart's one pod waits for its sidecar, hides its secrets and outlives a restart", async () => {
    await using stack = new AsyncDisposableStack();
    const discord = stack.use(await startDiscord());
    const temporal = { port: await freePort(), ui_port: 0 };
    const configToml = stringify({ http: HTTP, temporal, pool: { warm: 0 } });
    const kiro = { ...image.agent, discord: valuesFor(discord), configToml };
    const release = await render({ agents: { kiro } });
    const { containers, initContainers } = release.pod('Deployment/team-kiro');
    const start = async ([container]) => stack.use(await runContainer(release, container, 'one'));

    const main = await start(containers);
    await main.until('Waiting for Temporal');
    const sidecar = await start(initContainers);
    await main.until('Ready.');
    const url = /Health: (\S+)\/readyz/.exec(main.stderr)[1];
    for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe']) {
      expect((await fetch(url + containers[0][probe].httpGet.path)).status).toBe(200);
    }
    const thread = new Room(discord, undefined, main).mention('remember this');
    await thread.shows('echo: remember this');

    // The agent's shell looks at its ancestors: the agent, longthread and the init.
    const parent = (pid) => `$(ps -o ppid= -p ${pid} | tr -d ' ')`;
    const sees = (pid) =>
      `$(head -c1 /proc/${pid}/environ >/dev/null 2>&1 && echo open || echo shut)`;
    const ancestors = `bridge=${parent('$PPID')}; init=${parent('$bridge')}`;
    const keys = '$(env | grep -c -e TOKEN -e SIGNING)';
    thread.say(
      `!sh ${ancestors}; echo saw ${sees('$PPID')} ${sees('$bridge')} ${sees('$init')} ${keys}`,
    );
    expect((await thread.shows('saw ')).text).toContain('saw open shut shut 0');

    // The init adopts what a shell leaves behind, and reaps it: a zombie would keep its /proc folder.
    thread.say('!sh sleep 300 >/dev/null 2>&1 & echo orphan $! left');
    const orphan = Number(/orphan (\d+)/.exec((await thread.shows(/orphan \d+ left/)).text)[1]);
    const adopter = /^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${orphan}/status`, 'utf8'))[1];
    expect(readFileSync(`/proc/${adopter}/comm`, 'utf8')).toBe('tini\n');
    process.kill(orphan);
    await thread.until('the orphan to be reaped', () => !existsSync(`/proc/${orphan}`));

    expect([await main.stop(), await sidecar.stop()]).toEqual([0, 0]);
    thread.say('!history');
    await start(initContainers);
    await (await start(containers)).until('Ready.');
    await thread.shows('history: remember this');
  });

  test("the chart's gateway and two workers share the threads, over mutual TLS", async () => {
    await using stack = new AsyncDisposableStack();
    const slack = stack.use(await startSlack());
    const server = stack.adopt(await startTemporal(), (started) => started.teardown());
    const { address, serverName, files } = stack.use(await startTlsProxy(server.address));
    const pool = { maxSessions: 1, warm: 0, drainSecs: 0 };
    const configToml = stringify({ http: HTTP });
    const release = await render({
      agents: { kiro: { ...image.agent, slack: valuesFor(slack), workers: 2, pool, configToml } },
      temporal: { address, tls: { serverName, caSecret: 'tls', clientSecret: 'tls' } },
    });
    release.addSecret('tls', files);
    const pods = {
      gateway: 'Deployment/team-kiro-gateway',
      'worker-0': 'StatefulSet/team-kiro-worker',
      'worker-1': 'StatefulSet/team-kiro-worker',
    };
    const programs = await Array.fromAsync(Object.entries(pods), async ([pod, workload]) =>
      stack.use(await runContainer(release, release.pod(workload).containers[0], pod)),
    );
    for (const program of programs) await program.until('Ready.');

    const room = new Room(slack, undefined, programs[1]);
    const hosts = await Array.fromAsync([1, 2], async () => {
      const { text } = await room.mention('!sh basename $HOME\n!gate never').shows(/worker-\d/);
      return /worker-\d/.exec(text)[0];
    });
    expect(hosts.toSorted()).toEqual(['worker-0', 'worker-1']);
  });

  test("Compose's gateway and worker hold a conversation", async () => {
    await using stack = new AsyncDisposableStack();
    const discord = stack.use(await startDiscord());
    const server = stack.adopt(await startTemporal(), (started) => started.teardown());
    const { services, configs } = await composeConfig([
      'LONGTHREAD_SIGNING_KEY=a-key-that-both-share',
      'POSTGRES_PASSWORD=unused',
      `DISCORD_BOT_TOKEN=${discord.settings.bot_token}`,
      `DISCORD_ALLOWED_USERS=${discord.users.alice}`,
    ]);
    const config = parse(configs.settings.content, { integersAsBigInt: 'asNeeded' });
    Object.assign(config.discord, { api_url: discord.settings.api_url });
    Object.assign(config.agent, image.agent);
    Object.assign(config.temporal, { address: server.address });
    const programs = await Array.fromAsync([services.worker, services.gateway], async (service) => {
      const [{ source, target }] = service.volumes;
      const container = {
        args: service.command,
        env: service.environment,
        volumes: { [target]: source },
      };
      return stack.use(
        await image.run({ ...container, config: stringify({ ...config, http: HTTP }) }),
      );
    });
    for (const program of programs) await program.until('Ready.');

    await new Room(discord, undefined, programs[0]).mention('hello').shows('echo: hello');
    expect(await Promise.all(programs.map((program) => program.stop()))).toEqual([0, 0]);
  });

  test('as-agent runs a command without the tokens', async () => {
    const { stdout } = await image.exec(['as-agent', 'env'], { HOME: '/home/agent', TOKEN: 'x' });
    expect(stdout).toContain('HOME=/home/agent');
    expect(stdout).not.toContain('TOKEN');
  });

  test('`longthread temporal` names a flag that is wrong', async () => {
    const command = ['longthread', 'temporal', '--state-dir=unused', '--retention-days=0'];
    await expect(image.exec(command, {})).rejects.toThrow(
      '--retention-days must be a whole number',
    );
  });
});
