import { mkdir, mkdtempDisposable, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { LLMock, type ChatCompletionRequest } from '@copilotkit/aimock';
import { pino } from 'pino';
import { prepareConfinement } from '../../src/agents/confinement.ts';
import { agentSchema, resolveAgent } from '../../src/config/agent.ts';
import { startRig } from '../agents/rig.ts';
import type { RealAgent } from './agents.ts';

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

/** A real agent as its preset sets it up, confined as by default, with a HOME of its own. */
export async function startStage(preset: string, real: RealAgent) {
  await using stack = new AsyncDisposableStack();
  // Codex does not set up its sandbox with a HOME under /tmp.
  const { path: root } = stack.use(await mkdtempDisposable('/var/tmp/longthread-agent-'));
  const home = join(root, 'home');

  const requests: { model: string; said: string[] }[] = [];
  const called = new Set<string>();
  function answer(request: ChatCompletionRequest) {
    const said = marked(request);
    requests.push({ model: request.model, said });
    const last = said.at(-1) ?? '';
    // A request with no tools may be for a title.
    if (!last.startsWith('run: ') || !request.tools?.length)
      return { content: `You wrote: ${last}` };
    if (called.has(last))
      return { content: `The call gave: ${JSON.stringify(request.messages.at(-1)?.content)}` };
    called.add(last);
    const { name, input } = real.shell(last.slice('run: '.length));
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
  const url = await model.start();
  stack.defer(() => model.stop());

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
  const rig = stack.use(
    await startRig({ agent, env, confine: (...args) => confinement.wrap(...args) }),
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
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}
