// The lines that the scripted agent understands. They are listed at the top of scripted-agent.ts.
import { exec, execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Picks } from './scripted-agent-menus.ts';
import { callTool, type McpServer } from './scripted-agent-tools.ts';

export interface StoredSession {
  id: string;
  cwd?: string;
  history: { role: 'user' | 'agent'; text: string; whole?: string }[];
  /** The last prompt's `!ask` commands that were neither allowed nor denied. */
  unanswered: string[];
  stuck?: boolean;
  /** The `!limit` line that stopped the last prompt, and how often each such line has struck. */
  limit?: string;
  strikes?: Record<string, number>;
}

export interface Stage {
  log(event: string, fields: object): void;
  save(session: StoredSession): void;
  update(sessionId: string, update: object): void;
  request(method: string, params: object): Promise<any>;
  gate(name: string, signal?: AbortSignal): Promise<void>;
  picksOf(sessionId: string): Picks;
  serverOf(sessionId: string): McpServer | undefined;
  turnStubborn(): void;
}

const TAGGED_BLOCK = /<([a-z_-]+)( [^>]*)?>[\s\S]*?<\/\1>/g;
const NEWS = /<(woken|user_answer)(?: [^>]*)?>([\s\S]*?)<\/\1>/g;
const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
const OPTIONS = [
  { optionId: 'always', name: 'Always', kind: 'allow_always' },
  { optionId: 'no', name: 'No', kind: 'reject_once' },
  { optionId: 'go', name: 'Go', kind: 'allow_once' },
];

const unescape = (text: string) => text.replaceAll('\\n', '\n');

function firstWord(text: string): [string, string] {
  const [word = '', ...rest] = text.split(' ');
  return [word, rest.join(' ')];
}

/** What a person typed: the text blocks, without tagged parts. */
export const typedIn = (blocks: { text?: string }[]) =>
  blocks.map(({ text = '' }) => text.replace(TAGGED_BLOCK, '').trim()).filter(Boolean);

export function usageUpdate(used = 0, size = 0, amount?: number) {
  const cost = amount === undefined ? undefined : { amount, currency: 'USD' };
  return { sessionUpdate: 'usage_update', used, size, cost };
}

export async function runPrompt(
  stage: Stage,
  session: StoredSession,
  blocks: { type: string; text?: string }[],
  signal: AbortSignal,
) {
  const sessionId = session.id;
  const texts = blocks.map((block) => block.text ?? '');
  const typed = typedIn(blocks);
  const interrupted = texts.some((text) => text.includes('<interrupted>'));
  // A step is one `!` line, or a run of plain lines.
  const steps = interrupted
    ? [
        ...(session.limit ? [session.limit] : []),
        session.stuck ? '!stuck' : '!say continuing',
        ...session.unanswered.map((command) => `!ask ${command}`),
      ]
    : typed.flatMap((text) => text.split(/^(!.*)$/m)).flatMap((step) => step.trim() || []);
  const earlier = session.history.filter(({ role }) => role === 'user').map(({ text }) => text);
  const text = typed.join('\n');
  if (!interrupted) session.history.push({ role: 'user', text, whole: texts.join('\n') });
  session.unanswered = steps.flatMap((step) => /^!ask (.*)/.exec(step)?.[1] ?? []);
  session.stuck = steps.includes('!stuck');
  session.limit = undefined;
  stage.save(session);
  stage.log('prompt', { sessionId, text, blocks, interrupted });

  let messageId = '';
  let stopReason: string | undefined;
  let usage: object | undefined;
  const afterwards: (() => void)[] = [];
  const update = (fields: object) => stage.update(sessionId, fields);
  const chunk = (text: string) =>
    update({ sessionUpdate: 'agent_message_chunk', messageId, content: { type: 'text', text } });

  async function say(pieces: string | string[], ms = 0) {
    messageId = randomUUID();
    for (const [index, piece] of [pieces].flat().entries()) {
      if (index > 0 && ms > 0) await sleep(ms, undefined, { signal });
      chunk(piece);
    }
    session.history.push({ role: 'agent', text: [pieces].flat().join('') });
  }

  function startTool(kind: string, title: string, status = 'in_progress', rawInput?: object) {
    const toolCallId = randomUUID();
    update({ sessionUpdate: 'tool_call', toolCallId, kind, title, status, rawInput });
    const end = (status: string, rawOutput?: string) =>
      update({ sessionUpdate: 'tool_call_update', toolCallId, status, rawOutput });
    return { toolCallId, end };
  }

  async function permission(title: string, toolCall: object, options: object[]) {
    stage.log('ask', { sessionId, title });
    const params = { sessionId, toolCall, options };
    const response = await stage.request('session/request_permission', params);
    stage.log('permission', { sessionId, title, response });
    return response.outcome?.optionId;
  }

  async function ask(command: string) {
    const { toolCallId, end } = startTool('execute', 'bash', 'pending', { command });
    const chosen = await permission(command, { toolCallId, title: command }, OPTIONS);
    if (!chosen) return end('failed');
    const index = session.unanswered.indexOf(command);
    if (index >= 0) session.unanswered.splice(index, 1);
    stage.save(session);
    if (chosen !== 'no') stage.log('tool', { sessionId, title: command });
    end(chosen === 'no' ? 'failed' : 'completed');
    await say(`${chosen === 'no' ? 'denied' : 'ran'}: ${command}`);
  }

  const commands: Record<string, (rest: string) => unknown> = {
    say: (rest) => say(unescape(rest)),
    chunks: (rest) => say(rest.split('|')),
    stream(rest) {
      const [chars = 100, size = 10, ms = 0] = rest.split(' ').filter(Boolean).map(Number);
      const words = Array.from({ length: Math.ceil(chars / 3) }, (_, index) => `w${index + 1} `);
      const whole = words.join('').slice(0, chars);
      return say(whole.match(new RegExp(`.{1,${size}}`, 'g')) ?? [], ms);
    },
    late(rest) {
      const [ms, text] = firstWord(rest);
      afterwards.push(() => setTimeout(chunk, Number(ms), text));
    },
    think: () =>
      update({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Hmm.' } }),
    sleep: (rest) => sleep(Number(rest), undefined, { signal }),
    gate(name) {
      stage.log('gate', { sessionId, name });
      return stage.gate(name, signal);
    },
    stuck: () => commands.gate?.('stuck'),
    tool(rest) {
      const [kind, title] = firstWord(rest);
      stage.log('tool', { sessionId, title });
      startTool(kind, title).end('completed');
    },
    async busy(name) {
      stage.log('tool', { sessionId, title: name });
      const { end } = startTool('execute', name);
      await commands.gate?.(name);
      end('completed');
    },
    ask,
    'ask-both': (rest) => Promise.all(rest.split('|').map(ask)),
    async choose(rest) {
      const options = rest.split('|').map((name) => ({ optionId: name, name, kind: 'allow_once' }));
      const toolCall = { toolCallId: randomUUID(), title: 'Which one?' };
      await say(`chose: ${(await permission(toolCall.title, toolCall, options)) ?? 'nothing'}`);
    },
    elicit: (rest) =>
      commands.request?.(
        `elicitation/create ${JSON.stringify({ mode: 'form', ...JSON.parse(rest) })}`,
      ),
    async call(rest) {
      const [name, json] = firstWord(rest);
      const input = JSON.parse(json || '{}');
      const text = await callTool(stage.serverOf(sessionId), name, input);
      stage.log('call', { sessionId, name, input, text });
      await say(text);
    },
    image() {
      const content = { type: 'image', mimeType: 'image/png', data: PNG };
      update({ sessionUpdate: 'agent_message_chunk', messageId, content });
    },
    async limit(rest) {
      const [seconds = 0, times = 1] = rest.split(' ').map(Number);
      const strikes = session.strikes?.[rest] ?? 0;
      if (strikes >= times) return;
      session.strikes = { ...session.strikes, [rest]: strikes + 1 };
      session.limit = `!limit ${rest}`;
      stage.save(session);
      const error = usageLimit(seconds);
      await say(error.message.replace('Internal error: ', ''));
      stage.log('limit', { sessionId });
      throw error;
    },
    plan(rest) {
      for (const status of ['pending', 'completed']) {
        const titles = (rest || 'Read the code|Fix the bug').split('|');
        const entries = titles.map((content) => ({ content, status, priority: 'medium' }));
        update({ sessionUpdate: 'plan', entries });
      }
    },
    usage: (rest) => update(usageUpdate(...rest.split(' ').map(Number))),
    tokens(rest) {
      const [inputTokens = 0, outputTokens = 0] = rest.split(' ').map(Number);
      usage = { inputTokens, outputTokens, totalTokens: inputTokens + outputTokens };
    },
    picks: () => say(`picks: ${Object.values(stage.picksOf(sessionId)).join(' ')}`),
    history: () => say(`history: ${earlier.join(' | ')}`),
    env: () =>
      say(Object.entries(process.env).map(([name, value]) => `${name}=${String(value)}\n`)),
    read: async (path) =>
      say(
        await readFile(resolve(session.cwd ?? '', path), 'utf8').catch(
          (error) => `cannot read: ${error.code}`,
        ),
      ),
    async sh(command) {
      const output = Promise.withResolvers<string>();
      exec(command, { signal, cwd: session.cwd }, (_, stdout, stderr) =>
        output.resolve(stdout + stderr),
      );
      await say(await output.promise);
    },
    spawn() {
      const starter = `const child = require('child_process').spawn('/bin/sh',
        ['-c', 'trap "" TERM; exec sleep 600'], { detached: true, stdio: 'ignore' });
        child.unref(); process.stdout.write(String(child.pid));`;
      const child = Number(execFileSync(process.execPath, ['-e', starter], { encoding: 'utf8' }));
      stage.log('spawn', { sessionId, child });
    },
    async crash(rest) {
      stage.log('crash', { sessionId });
      await new Promise((resolve) => process.stdout.write('', resolve));
      console.error(rest || 'The scripted agent crashed on purpose.');
      process.exit(1);
    },
    hang() {
      stage.turnStubborn();
      stage.log('hang', { sessionId });
      return new Promise(() => {});
    },
    'stop-reason': (rest) => (stopReason = rest),
    error: (rest) => Promise.reject(JSON.parse(rest)),
    update: (rest) => update(JSON.parse(rest)),
    async request(rest) {
      const [method, params] = firstWord(rest);
      await say(JSON.stringify(await stage.request(method, { sessionId, ...JSON.parse(params) })));
    },
    stdout: (rest) => process.stdout.write(unescape(rest)),
    stderr: (rest) => process.stderr.write(unescape(rest)),
    flood: (rest) => startTool('read', 'flood').end('completed', 'x'.repeat(Number(rest) * 1e6)),
  };

  const news = [...texts.join('\n').matchAll(NEWS)].map((match) => match[2]).join(' ');
  if (news && steps.length === 0) await say(`heard: ${news.replaceAll(/\s+/g, ' ').trim()}`);

  try {
    for (const step of steps) {
      signal.throwIfAborted();
      const [word, rest] = firstWord(step);
      const command = word.startsWith('!') ? commands[word.slice(1)] : undefined;
      await (command ? command(rest) : say(`echo: ${step}`));
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  stopReason ??= signal.aborted ? 'cancelled' : 'end_turn';
  stage.save(session);
  stage.log('end', { sessionId, text, stopReason });
  for (const act of afterwards) act();
  return { stopReason, usage };
}

/** As claude-agent-acp makes it: `exceededError` in its quota-status.js, else `turnErrorData`. */
function usageLimit(seconds: number) {
  const errorKind = 'rate_limit';
  if (!seconds) {
    return {
      code: -32603,
      message: 'Internal error: API Error: Request rejected (429) · Rate limited',
      data: { errorKind },
    };
  }
  const reset = Math.ceil(Date.now() / 1000 + seconds);
  const rateLimit = { status: 'rejected', rateLimitType: 'five_hour', resetsAt: reset };
  const data = { resetsAt: new Date(reset * 1000).toISOString(), errorKind, rateLimit };
  return { code: -32003, message: "You've hit your session limit", data };
}
