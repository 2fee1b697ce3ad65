// The ACP agent behind every contender: `node agent.ts PORT`. It follows the script in each prompt,
// and reports its own times to that port. It speaks JSON-RPC by hand, so that it costs little CPU.
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { now, scriptIn, token, TOKEN_EVERY_MS, type Report } from './script.ts';

const harness = connect({ host: '127.0.0.1', port: Number(process.argv[2]), noDelay: true });
const running = new Map<string, { turn: number; cancelled: boolean }>();
const questions = new Map<string, () => void>();

const report = (line: Report) => harness.write(`${JSON.stringify(line)}\n`);
const send = (message: object) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

function ask(sessionId: string): Promise<void> {
  const id = randomUUID();
  const toolCall = { toolCallId: id, title: 'ls', kind: 'execute', rawInput: { command: 'ls' } };
  const options = [
    { optionId: 'yes', name: 'Allow', kind: 'allow_once' },
    { optionId: 'no', name: 'Reject', kind: 'reject_once' },
  ];
  send({ id, method: 'session/request_permission', params: { sessionId, toolCall, options } });
  return new Promise((resolve) => questions.set(id, resolve));
}

async function answer(sessionId: string, prompt: { text?: string }[]): Promise<object> {
  const at = now();
  const { turn, thinkMs, tokens, asks } = scriptIn(prompt.map(({ text }) => text).join('\n'));
  const state = { turn, cancelled: false };
  running.set(sessionId, state);
  report({ turn, event: 'prompted', at });
  await sleep(thinkMs);
  if (asks) {
    await ask(sessionId);
    report({ turn, event: 'approved', at: now() });
  }
  const tokensAt: number[] = [];
  for (let index = 0; index < tokens && !state.cancelled; index++) {
    if (index > 0) await sleep(TOKEN_EVERY_MS);
    const sentAt = now();
    const content = { type: 'text', text: token(turn, index) };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    send({ method: 'session/update', params: { sessionId, update } });
    tokensAt.push(sentAt);
    if (index === 0) report({ turn, event: 'first-token', at: sentAt });
  }
  report({ turn, event: 'ended', at: now(), tokensAt });
  return { stopReason: state.cancelled ? 'cancelled' : 'end_turn' };
}

async function receive({ id, method, params }: any): Promise<unknown> {
  switch (method) {
    case undefined:
      return questions.get(id)?.();
    case 'initialize':
      return send({ id, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } });
    case 'session/new':
      return send({ id, result: { sessionId: randomUUID() } });
    case 'session/load':
      return send({ id, result: {} });
    case 'session/prompt':
      return send({ id, result: await answer(params.sessionId, params.prompt) });
    case 'session/cancel': {
      const state = running.get(params.sessionId);
      if (!state) return;
      state.cancelled = true;
      return report({ turn: state.turn, event: 'cancelled', at: now() });
    }
    default:
      return id !== undefined && send({ id, error: { code: -32601, message: 'Method not found' } });
  }
}

for await (const line of createInterface(process.stdin)) void receive(JSON.parse(line));
process.exit(0);
