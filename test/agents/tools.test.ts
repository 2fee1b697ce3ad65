import { describe, expect, test } from '@jest/globals';
import { environmentOf } from '../../src/agents/launch.ts';
import { ScriptedAgent } from '../support/scripted-agent-handle.ts';
import { until } from '../support/until.ts';
import { startRig } from './rig.ts';

/** Nothing here calls it. */
const toolsUrl = 'http://127.0.0.1:1/mcp';

const tokenIn = ({ mcpServers }) => mcpServers[0].headers[0].value.replace('Bearer ', '');

describe('the credential for our tools', () => {
  test('is live in a spare, names the thread that takes it, and dies with the process', async () => {
    await using rig = await startRig({ toolsUrl, pool: { warm: 1, max_sessions: 1 } });
    const { credentials } = rig.pool;
    await until(() => rig.scripted.events('new').length === 1);
    const [opened] = rig.scripted.events('new');
    const token = tokenIn(opened);
    expect(opened.mcpServers).toMatchObject([{ type: 'http', name: 'longthread', url: toolsUrl }]);
    expect([credentials.isLive(token), credentials.threadOf(token)]).toEqual([true, undefined]);

    const { id, text } = await rig.say(`!chunks ${token.slice(0, 9)}|${token.slice(9)}`);
    expect(text).toBe('[masked]');
    expect(credentials.threadOf(token)).toBe('a');

    await rig.say('!crash', 'a', id);
    await until(() => !credentials.isLive(token));
    await rig.say('hi', 'a', id);
    expect(credentials.threadOf(tokenIn(rig.scripted.events('load')[0]))).toBe('a');
    expect(credentials.threadOf(token)).toBeUndefined();
  });

  test('is not given to an agent that cannot use it, which is logged once', async () => {
    await using rig = await startRig({ toolsUrl, faults: ['--no-mcp-http'] });
    await rig.say('hi', 'a');
    await rig.say('hi', 'b');
    expect(rig.scripted.events('new').map(({ mcpServers }) => mcpServers)).toEqual([[], []]);
    expect(rig.logs.filter((line) => line.includes('over HTTP'))).toHaveLength(1);
  });

  test.each([
    [{}, undefined],
    [{ http_proxy: 'http://proxy' }, '127.0.0.1,localhost'],
    [{ HTTPS_PROXY: 'http://proxy', NO_PROXY: '.corp, localhost' }, '.corp,localhost,127.0.0.1'],
    [{ ALL_PROXY: 'http://proxy', no_proxy: '*' }, '*'],
  ])('passes through no proxy, with %j', (env, spared) => {
    using scripted = new ScriptedAgent();
    const { NO_PROXY, no_proxy } = environmentOf(scripted.settings(), env);
    expect([NO_PROXY, no_proxy]).toEqual([spared, spared]);
  });
});

describe("an operator's MCP servers", () => {
  const docs = { url: 'https://docs.example.com/mcp', headers: { 'X-Key': 'k' } };
  const local = (command) => ({ command, args: ['serve'], env: { MODE: 'safe' } });

  test("are given beside ours, a project's over its agent's, and a missing one is logged", async () => {
    const mcp_servers = { docs, db: local('sh'), gone: local('no-such-server') };
    await using rig = await startRig({ toolsUrl, agent: { mcp_servers } });
    const terms = { mcpServers: { db: local(process.execPath) } };
    using _lease = await rig.acquire('a', undefined, { terms });
    expect(rig.scripted.events('new')[0].mcpServers).toEqual([
      { type: 'http', name: 'docs', url: docs.url, headers: [{ name: 'X-Key', value: 'k' }] },
      {
        name: 'db',
        command: process.execPath,
        args: ['serve'],
        env: [{ name: 'MODE', value: 'safe' }],
      },
      expect.objectContaining({ name: 'longthread' }),
    ]);
    expect(rig.logs.join('')).toContain('no-such-server is not installed');
  });

  test('are never those of a spare or of an earlier turn', async () => {
    await using rig = await startRig({ pool: { warm: 1 }, timing: { refill: 60_000 } });
    await until(() => rig.scripted.events('new').length === 1);
    const terms = { mcpServers: { docs } };
    async function open(sessionId?, options?) {
      using lease = await rig.acquire('a', sessionId, options);
      return lease;
    }
    const { id } = (await open(undefined, { terms })).session;
    expect(rig.pool.stats.spares).toBe(1);
    expect((await open(id, { terms: { mcpServers: { docs: { ...docs } } } })).origin).toBe('live');
    expect((await open(id)).origin).toBe('reloaded');
    expect(rig.scripted.events('load')).toMatchObject([{ mcpServers: [] }]);
  });
});
