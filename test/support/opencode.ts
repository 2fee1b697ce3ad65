import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LLMock, type ChatCompletionRequest } from '@copilotkit/aimock';
import type { AgentSettings } from '../../src/config/agent.ts';
import { PRESETS } from '../../src/config/presets.ts';

const COMMAND = fileURLToPath(new URL('../../node_modules/.bin/opencode', import.meta.url));

/** Why real OpenCode cannot be run here, if it cannot. */
export const openCodeMissing = existsSync(COMMAND)
  ? undefined
  : 'OpenCode is not installed: run npm install';

const TAGGED_BLOCK = /<([a-z_-]+)( [^>]*)?>[\s\S]*?<\/\1>/g;

function wholeTextOf({ content }: ChatCompletionRequest['messages'][number]): string {
  const parts = Array.isArray(content) ? content.map((part) => part.text ?? '') : [content ?? ''];
  return parts.join('\n');
}

/**
 * The mock model answers the last message by rule:
 *   `run: COMMAND`  calls the shell tool, and then says `The command has run.`
 *   `todo: STEP`    calls the todo tool, and then says the same
 *   `call: TOOL JSON`  calls one of longthread's tools, and then says `The tool said: ` and its result
 *   a `<woken>` block  says `Woken: `, the block, `You said: ` and the earlier messages
 *   `history?`      says `You said: ` and the earlier messages that it was given, joined by ` | `
 *   anything else   says `You wrote: ` and the message
 */
function answer({ messages, tools }: ChatCompletionRequest) {
  if (!tools?.length) return { content: 'A title' };
  const said = messages
    .filter(({ role }) => role === 'user')
    .map((message) => wholeTextOf(message).replace(TAGGED_BLOCK, '').trim());
  const last = said.pop() ?? '';
  const [, tool, input] = /^call: (\w+) (.*)/m.exec(last) ?? [];
  const newest = messages.at(-1)!;
  if (newest.role === 'tool') {
    return { content: tool ? `The tool said: ${wholeTextOf(newest)}` : 'The command has run.' };
  }
  const woken = /<woken[^>]*>([\s\S]*?)<\/woken>/.exec(wholeTextOf(newest))?.[1];
  if (woken) return { content: `Woken: ${woken}\nYou said: ${said.filter(Boolean).join(' | ')}` };
  const call = (name: string, input: object) => ({
    toolCalls: [{ name, arguments: JSON.stringify(input) }],
  });
  const [, verb, rest] = /^(run|todo): (.*)/m.exec(last) ?? [];
  if (tool) return call(`longthread_${tool}`, JSON.parse(input!));
  if (verb === 'run') return call('bash', { command: rest, description: 'Run a command' });
  if (verb === 'todo') {
    return call('todowrite', { todos: [{ content: rest, status: 'pending', priority: 'high' }] });
  }
  if (last.includes('history?')) return { content: `You said: ${said.join(' | ')}` };
  return { content: `You wrote: ${last}` };
}

/** Points OpenCode at a mock model, and keeps it from the network. */
export function openCodeEnv(home: string, url: string, moreConfig = {}) {
  const limit = { context: 100_000, output: 4000 };
  const config = {
    ...moreConfig,
    model: 'mock/m1',
    enabled_providers: ['mock'],
    provider: {
      mock: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        models: { m1: { limit }, m2: { limit } },
      },
    },
  };
  return {
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_DATA_HOME: join(home, 'data'),
    XDG_CACHE_HOME: join(home, 'cache'),
    XDG_STATE_HOME: join(home, 'state'),
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    // It installs its plugin package in the background, and whatever else it fetches ends here too.
    npm_config_offline: 'true',
    ...Object.fromEntries(
      ['HTTP_PROXY', 'HTTPS_PROXY', 'http_proxy', 'https_proxy'].map((name) => [name, url]),
    ),
    NO_PROXY: '127.0.0.1,localhost',
    no_proxy: '127.0.0.1,localhost',
  };
}

/** Starts a mock model on loopback, and gives the settings that point real OpenCode at it. */
export async function startOpenCodeModel() {
  const root = await realpath(await mkdtemp(join(tmpdir(), 'opencode-')));
  const home = join(root, 'home');
  await mkdir(home);
  const model = new LLMock({ port: 0, host: '127.0.0.1' });
  model.addFixture({ match: { predicate: () => true }, response: answer, chunkSize: 8 });
  const url = await model.start();

  const env = { HOME: home, ...openCodeEnv(home, url) };
  /** The keys of an `[agent]` table. */
  const table = { preset: 'opencode', command: COMMAND, working_dir: join(root, 'work'), env };
  const settings: AgentSettings = {
    ...table,
    name: 'opencode',
    preset: PRESETS.opencode,
    args: ['acp'],
    inherit_env: [],
    permissions: 'ask',
    confine: 'off',
  };
  return {
    table,
    settings,
    model,
    async [Symbol.asyncDispose]() {
      await model.stop();
      await rm(root, { recursive: true, force: true, maxRetries: 3 });
    },
  };
}
