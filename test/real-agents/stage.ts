import { mkdir, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { LLMock, type ChatCompletionRequest } from '@copilotkit/aimock';
import { pino } from 'pino';
import { prepareConfinement } from '../../src/agents/confinement.ts';
import { listen } from '../../src/cli/listen.ts';
import { agentSchema, resolveAgent } from '../../src/config/agent.ts';
import { toolsApp } from '../../src/tools/app.ts';
import { EventUrls } from '../../src/tools/event-url.ts';
import { startRig } from '../agents/rig.ts';
import { recordingParts, THREAD } from '../tools/rig.ts';
import type { RealAgent } from './agents.ts';
import { flattenNamespaces } from './namespaces.ts';

const PATH = [
  join(import.meta.dirname, 'node_modules/.bin'),
  join(import.meta.dirname, '../../node_modules/.bin'),
  process.env.PATH,
].join(delimiter);

/** Agents wrap a prompt in words of their own, so the tests mark theirs: `[[lt hello]]`. */
const marked = ({ messages }: ChatCompletionRequest): string[] =>
  messages
    .filter(({ role }) => role === 'user')
    .flatMap(({ content }) => JSON.stringify(content).match(/(?<=\[\[)lt .*?(?=\]\])/g) ?? [])
    .map((text) => text.slice('lt '.length));

export const mark = (text: string) => `[[lt ${text}]]`;

/** The model's refusal of `[[lt limited]]`, in words that each agent takes for a long limit. */
export const LIMIT = { seconds: 7500, message: 'Rate limit reached. Please retry in 7500s.' };

/** A real agent as its preset sets it up, confined as by default, with a HOME of its own. */
export async function startStage(preset: string, real: RealAgent, pool = {}) {
  await using stack = new AsyncDisposableStack();
  // Codex does not set up its sandbox with a HOME under /tmp.
  const { path: root } = stack.use(await mkdtempDisposable('/var/tmp/longthread-agent-'));
  const home = join(root, 'home');

  const requests: { model: string; said: string[]; tools: string[] }[] = [];
  const called = new Set<string>();
  function answer(request: ChatCompletionRequest) {
    const said = marked(request);
    const tools = request.tools?.map((tool) => tool.function.name) ?? [];
    requests.push({ model: request.model, said, tools });
    const last = said.at(-1) ?? '';
    if (last === 'limited') {
      const error = { type: 'rate_limit_error', message: LIMIT.message };
      return { error, status: 429, retryAfter: LIMIT.seconds };
    }
    const [, verb, rest = ''] = /^(run|wake): (.*)/.exec(last) ?? [];
    // A request with no tools may be for a title.
    if (!verb || tools.length === 0) return { content: `You wrote: ${last}` };
    if (called.has(last))
      return { content: `The call gave: ${JSON.stringify(request.messages.at(-1)?.content)}` };
    called.add(last);
    const { name, input } =
      verb === 'run'
        ? real.shell(rest)
        : { name: `${real.toolPrefix}wake_me`, input: { delay: '20m', note: rest } };
    return { toolCalls: [{ name, arguments: JSON.stringify(input) }] };
  }
  const model = new LLMock({ port: 0, host: '127.0.0.1' });
  model.addFixture({
    match: {
      predicate: (request) =>
        !!request.tools?.length && !!marked(request).at(-1)?.startsWith('slowly'),
    },
    response: { content: 'A word.\n'.repeat(120) },
    chunkSize: 8,
    latency: 100,
  });
  model.addFixture({ match: { predicate: () => true }, response: answer });
  let url = await model.start();
  stack.defer(() => model.stop());
  if (preset === 'codex') url = `http://127.0.0.1:${stack.use(await flattenNamespaces(url)).port}`;

  await mkdir(home);
  for (const [name, text] of Object.entries(real.files?.(url) ?? {})) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), text);
  }
  const table = { preset, working_dir: join(root, 'work'), env: real.env(url, home) };
  const agent = resolveAgent(preset, agentSchema.parse(table), (path) => path);
  const env = { PATH, HOME: home };
  await mkdir(join(root, 'state'));
  const confinement = await prepareConfinement({
    agents: [agent],
    hidden: { files: [], folders: [join(root, 'state')] },
    env,
    log: pino({ enabled: false }),
  });
  const parts = recordingParts();
  const desk = { thread: THREAD, turnId: 'turn-1' };
  const app = toolsApp({
    ...parts,
    hidden: { files: [], folders: [] },
    urls: new EventUrls(url, 'key'),
    isLive: (token) => rig.pool.credentials.isLive(token),
    deskOf: (token) => (rig.pool.credentials.threadOf(token) ? desk : undefined),
  });
  const toolsUrl = `http://127.0.0.1:${stack.use(await listen(app, '127.0.0.1', 0)).port}/mcp`;
  const rig = stack.use(
    await startRig({ agent, env, pool, toolsUrl, confine: (...args) => confinement.wrap(...args) }),
  );
  if (process.env.SHOW_LOG) stack.defer(() => void process.stderr.write(rig.logs.join('')));

  const owned = stack.move();
  const confined = confinement.describe(agent);
  return {
    ...rig,
    agent,
    env,
    confined,
    requests,
    called,
    signals: parts.signals,
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
