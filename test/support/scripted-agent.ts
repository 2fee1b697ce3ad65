/**
 * A scripted ACP agent for tests. No model is behind it: it does what the prompt's lines say.
 * Run `node scripted-agent.ts --dir FOLDER [faults]`, or set SCRIPTED_AGENT_DIR. The folder holds
 * its sessions, gates and `log.jsonl`; scripted-agent-handle.ts launches it and reads them.
 * It speaks JSON-RPC by hand, so that it starts quickly and can break the protocol.
 *
 * Plain text is answered `echo: <text>`. Tagged blocks, such as `<sender_context>`, are left out.
 * A prompt with `<interrupted>` is answered `continuing`, and none of its lines run; the cut-off
 * prompt's `!ask` lines that had no answer are asked again. Each line's text is its own message.
 * A prompt of only `<woken>` or `<woken>` or `<user_answer>` blocks gets `heard: ` and their text on one line.
 *
 *   !say TEXT                 says it (`\n` is a newline)
 *   !chunks A|B|C             says one message in these chunks
 *   !stream CHARS CHUNK MS    says numbered words ("w1 w2 ..."), CHUNK characters every MS
 *   !late MS TEXT             adds TEXT to the last message, MS after the turn's result
 *   !think                    sends a thought
 *   !sleep MS                 waits
 *   !gate NAME                waits until the test opens that gate
 *   !stuck                    waits at the gate `stuck`, and again after each interruption
 *   !tool KIND TITLE          runs a tool call from start to end
 *   !busy NAME                runs a tool call until that gate opens
 *   !ask COMMAND              asks permission; says `ran: COMMAND` or `denied: COMMAND`. Runs nothing
 *   !ask-both A|B             asks for both at once
 *   !choose A|B|C             asks a question with these answers; says `chose: B`
 *   !elicit JSON              sends a form elicitation with these params; says the response, as JSON
 *   !call TOOL JSON           calls a `longthread` tool; says `result: TEXT` or `refused: TEXT`
 *   !image                    puts a small PNG in its answer
 *   !limit SECONDS [TIMES]    fails as Claude Code does at a usage limit that resets in SECONDS
 *                             (0: no time), the first TIMES (1) times, `<interrupted>` included
 *   !plan [A|B]               sends a plan, then completes it
 *   !usage USED SIZE [USD]    reports its usage
 *   !tokens INPUT OUTPUT      puts these counts in the turn's result
 *   !picks                    says `picks: MODEL MODE`
 *   !history                  says `history: ` and the session's earlier prompts, joined by ` | `
 *   !env, !read PATH, !sh COMMAND   say its environment, a file, or a command's output
 *   !spawn                    leaves an orphan that has its own process group and ignores SIGTERM
 *   !crash [TEXT]             prints TEXT on standard error and exits with status 1
 *   !hang                     never ends, and ignores cancel, end of input and SIGTERM
 *   !stop-reason REASON       sets the stop reason, also for a cancelled turn
 *   !error JSON               fails the prompt with this JSON-RPC error
 *   !update JSON              sends this session update
 *   !request METHOD JSON      sends this request and says the response, as JSON
 *   !stdout TEXT, !stderr TEXT   print it raw (`\n` is a newline)
 *   !flood MEGABYTES          sends that much tool output in one line
 *
 * Abilities, as flags. The list of sessions has each one's first prompt as its title.
 *   --selectors config        offers `model-1` to `model-40` in two groups, and the modes `default`,
 *                             `plan` and `yolo`, as configOptions. A new process forgets the picks
 *   --selectors legacy        offers them as `models` and `modes`, and takes only the older calls
 *   --selectors prompt        offers configOptions, but takes only a `/model VALUE` prompt
 *   --steering                takes messages into a running turn, and says `steered: TEXT`
 *   --no-images, --audio      changes what prompts may hold (else images and embedded context)
 *   --system-prompt           declares that it takes a system prompt
 *   --usage                   reports 1,000 more tokens of 200,000, and $0.25 more, with each turn
 *
 * Faults, as flags:
 *   --refuse-pick VALUE       fails to change to this model or mode
 *   --selectors config-only   as `config`, but lacks the older calls, as Kiro's third engine does
 *   --steering-misses         with --steering: answers as if the turn had just ended
 *   --exit-at-start TEXT      prints TEXT on standard error and exits with status 2
 *   --hold METHOD             answers METHOD only once the gate of that name (`session-new`) opens
 *   --needs-login             refuses sessions until `authenticate`
 *   --no-load, --no-list, --no-mcp-http   lacks that capability
 *   --load-error JSON         fails each load with this error, until the gate `load` opens
 *   --unknown-code CODE       the error code for an unknown session (-32002)
 *   --late-replay             answers a load with null, and replays after that
 *   --stubborn                ignores the end of input and SIGTERM
 */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { McpServer } from './scripted-agent-tools.ts';
import { FIRST_PICKS, menus, type Picks } from './scripted-agent-menus.ts';
import {
  runPrompt,
  typedIn,
  usageUpdate,
  type Stage,
  type StoredSession,
} from './scripted-agent-script.ts';

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;
const { values: flags } = parseArgs({
  strict: false,
  options: {
    dir: text,
    'exit-at-start': text,
    hold: text,
    selectors: text,
    'refuse-pick': text,
    'load-error': text,
    'unknown-code': text,
    'needs-login': flag,
    'no-load': flag,
    'no-list': flag,
    'late-replay': flag,
    stubborn: flag,
  },
});
const dir = String(flags.dir ?? process.env.SCRIPTED_AGENT_DIR ?? '.scripted-agent');
const sessions = join(dir, 'sessions');
mkdirSync(sessions, { recursive: true });
const turns = new Map<string, AbortController>();
const picks = new Map<string, Picks>();
const servers = new Map<string, McpServer[]>();
const responses = new Map<unknown, (response: object) => void>();
let nextId = 0;
let loggedIn = !flags['needs-login'];
let stubborn = Boolean(flags.stubborn);

const send = (message: object) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const isOpen = (gate: string) => existsSync(join(dir, 'gates', gate));

const stage: Stage = {
  log(event, fields) {
    const entry = { event, pid: process.pid, at: Date.now(), ...fields };
    appendFileSync(join(dir, 'log.jsonl'), `${JSON.stringify(entry)}\n`);
  },
  save(session) {
    const draft = join(dir, `${session.id}.${process.pid}.draft`);
    writeFileSync(draft, JSON.stringify(session));
    renameSync(draft, join(sessions, session.id));
  },
  update: (sessionId, update) => send({ method: 'session/update', params: { sessionId, update } }),
  request: (method, params) =>
    new Promise((resolve) => {
      responses.set(nextId, resolve);
      send({ id: nextId++, method, params });
    }),
  async gate(name, signal) {
    while (!isOpen(name)) await sleep(10, undefined, { signal });
  },
  picksOf: (sessionId) => picks.getOrInsert(sessionId, { ...FIRST_PICKS }),
  serverOf: (sessionId) => servers.get(sessionId)?.find(({ name }) => name === 'longthread'),
  turnStubborn: () => void (stubborn = true),
};

function read(id: string): StoredSession {
  if (existsSync(join(sessions, id))) return JSON.parse(readFileSync(join(sessions, id), 'utf8'));
  const code = Number(flags['unknown-code'] ?? -32002);
  throw { code, message: 'Internal error', data: { details: `Session ${id} not found` } };
}

function checkLogin() {
  if (!loggedIn) throw { code: -32000, message: 'Authentication required' };
}

function replay({ id, history }: StoredSession) {
  for (const { role, whole, text: typed } of history) {
    const text = whole ?? typed;
    stage.update(id, { sessionUpdate: `${role}_message_chunk`, content: { type: 'text', text } });
  }
  stage.update(id, { sessionUpdate: 'tool_call', toolCallId: 'old', title: 'An old tool call' });
}

const menusOf = (sessionId: string) => menus(flags.selectors, stage.picksOf(sessionId));

function pick(sessionId: string, kind: keyof Picks, value: string, via: string) {
  if (value === flags['refuse-pick']) throw { code: -32602, message: `No access to ${value}` };
  stage.picksOf(sessionId)[kind] = value;
  stage.log('pick', { sessionId, kind, value, via });
}

function onlyIf(isKnown: unknown) {
  if (!isKnown) throw { code: -32601, message: 'Method not found' };
}

const methods: Record<string, (params: any) => unknown> = {
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: 'scripted-agent', title: 'Scripted agent (no model)', version: '1' },
    _meta: flags.steering ? { steering: { supported: true } } : undefined,
    agentCapabilities: {
      loadSession: !flags['no-load'],
      mcpCapabilities: { http: !flags['no-mcp-http'] },
      promptCapabilities: {
        image: !flags['no-images'],
        audio: !!flags.audio,
        embeddedContext: true,
      },
      sessionCapabilities: {
        list: flags['no-list'] ? undefined : {},
        systemPrompt: flags['system-prompt'] ? {} : undefined,
      },
    },
  }),
  authenticate({ methodId }) {
    stage.log('authenticate', { methodId });
    loggedIn = true;
    return {};
  },
  'session/new'({ cwd, systemPrompt, mcpServers }) {
    checkLogin();
    const sessionId = randomUUID();
    stage.save({ id: sessionId, cwd, history: [], unanswered: [] });
    servers.set(sessionId, mcpServers);
    stage.log('new', { sessionId, cwd, systemPrompt, mcpServers });
    return { sessionId, ...menusOf(sessionId) };
  },
  'session/load'({ sessionId, cwd, mcpServers }) {
    checkLogin();
    servers.set(sessionId, mcpServers);
    stage.log('load', { sessionId, cwd, mcpServers });
    if (flags['load-error'] && !isOpen('load')) throw JSON.parse(String(flags['load-error']));
    const session = read(sessionId);
    if (flags['late-replay']) setImmediate(replay, session);
    else replay(session);
    return flags['late-replay'] ? null : menusOf(sessionId);
  },
  'session/list': () => ({
    sessions: readdirSync(sessions).map((sessionId) => ({
      sessionId,
      cwd: process.cwd(),
      title: read(sessionId).history[0]?.text,
      updatedAt: statSync(join(sessions, sessionId)).mtime.toISOString(),
    })),
  }),
  'session/set_config_option'({ sessionId, configId, value }) {
    onlyIf(String(flags.selectors).startsWith('config'));
    pick(sessionId, configId === 'llm' ? 'model' : 'mode', value, 'config');
    return menusOf(sessionId);
  },
  'session/set_model'({ sessionId, modelId }) {
    onlyIf(flags.selectors === 'legacy');
    pick(sessionId, 'model', modelId, 'legacy');
    return {};
  },
  'session/set_mode'({ sessionId, modeId }) {
    onlyIf(flags.selectors !== 'prompt' && flags.selectors !== 'config-only');
    stage.log('mode', { sessionId, modeId });
    pick(sessionId, 'mode', modeId, 'legacy');
    return {};
  },
  '_session/steering'({ sessionId, prompt }) {
    onlyIf(flags.steering);
    if (!turns.has(sessionId) || flags['steering-misses']) return { outcome: 'promptRequired' };
    const text = typedIn(prompt).join('\n');
    stage.log('steer', { sessionId, text, blocks: prompt });
    const content = { type: 'text', text: `steered: ${text}` };
    const messageId = randomUUID();
    stage.update(sessionId, { sessionUpdate: 'agent_message_chunk', messageId, content });
    return { outcome: 'injected' };
  },
  async 'session/prompt'({ sessionId, prompt }) {
    const model = /^\/model (.+)/.exec(prompt[0]?.text)?.[1];
    if (model) pick(sessionId, 'model', model, 'prompt');
    const turn = new AbortController();
    turns.set(sessionId, turn);
    const session = read(sessionId);
    const result = await runPrompt(stage, session, prompt, turn.signal).finally(() => {
      if (turns.get(sessionId) === turn) turns.delete(sessionId);
    });
    const count = session.history.filter(({ role }) => role === 'user').length;
    if (flags.usage) stage.update(sessionId, usageUpdate(count * 1000, 200_000, count * 0.25));
    return result;
  },
};

async function receive({ id, method, params, ...response }: any) {
  if (!method) return responses.get(id)?.(response.result ?? { error: response.error });
  if (method === 'session/cancel') {
    stage.log('cancel', { sessionId: params.sessionId });
    return turns.get(params.sessionId)?.abort();
  }
  if (id === undefined) return;
  try {
    if (flags.hold === method) await stage.gate(method.replace('/', '-'));
    onlyIf(methods[method]);
    send({ id, result: await methods[method]?.(params) });
  } catch (error) {
    send({ id, error: Error.isError(error) ? { code: -32603, message: error.message } : error });
  }
}

function leave(cause: string) {
  stage.log('told-to-exit', { cause });
  if (!stubborn) process.exit(0);
  setInterval(() => {}, 60_000);
}

stage.log('start', { args: process.argv.slice(2) });
if (flags['exit-at-start']) {
  console.error(flags['exit-at-start']);
  process.exit(2);
}
process.on('SIGTERM', () => leave('SIGTERM'));
process.stdout.on('error', () => leave('closed output'));
let rest = '';
for await (const chunk of process.stdin.setEncoding('utf8')) {
  const lines = (rest + chunk).split('\n');
  rest = lines.pop() ?? '';
  for (const line of lines) void receive(JSON.parse(line));
}
leave('end of input');
