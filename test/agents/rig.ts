import { join } from 'node:path';
import { pino } from 'pino';
import { Pool } from '../../src/agents/pool.ts';
import type { PermissionRequest } from '../../src/agents/permissions.ts';
import type { Session } from '../../src/agents/session.ts';
import type { Timing } from '../../src/agents/timing.ts';
import type { Upload } from '../../src/chat/post.ts';
import type { AgentSettings } from '../../src/config/agent.ts';
import { createMask } from '../../src/config/mask.ts';
import type { PoolSettings } from '../../src/config/settings.ts';
import type { Update } from '../../src/reply/updates.ts';
import { ScriptedAgent } from '../support/scripted-agent-handle.ts';

export const SECRET = '0b9f3c1e-77aa-4d52-9c0d-5e1f2a3b4c5d';

interface Options {
  agent?: Partial<AgentSettings>;
  faults?: string[];
  pool?: Partial<PoolSettings>;
  timing?: Partial<Timing>;
  env?: Record<string, string>;
  toolsUrl?: string;
  confine?: ConstructorParameters<typeof Pool>[0]['confine'];
  /** Shares the files of another rig, as a restart does. */
  scripted?: ScriptedAgent;
}

/** A started pool with the scripted agent, and no spare unless one is asked for. */
export async function startRig(options: Options = {}) {
  await using stack = new AsyncDisposableStack();
  const scripted = options.scripted ?? stack.use(new ScriptedAgent());
  const logs: string[] = [];
  const settings = scripted.settings(options.agent, options.faults);
  const pool = new Pool({
    agents: { main: settings, other: { ...settings, name: 'other' } },
    defaultAgent: 'main',
    settings: {
      max_sessions: 10,
      session_ttl_hours: 24,
      warm: 0,
      stall_timeout_secs: 900,
      host_timeout_secs: 120,
      ...options.pool,
    },
    env: { PATH: process.env.PATH, ...options.env },
    stateDir: join(scripted.dir, 'state'),
    mask: createMask([SECRET]),
    log: pino({ level: 'debug' }, { write: (line) => void logs.push(line) }),
    confine: options.confine,
    timing: options.timing,
    toolsUrl: options.toolsUrl,
  });
  await stack.use(pool).start();

  const waiting: string[] = [];
  const acquire = (
    thread = 'a',
    sessionId?: string,
    { signal = new AbortController().signal, agent = 'main', choices = {}, terms = {} } = {},
  ) =>
    pool.acquire({
      thread,
      agent,
      sessionId,
      choices,
      ...terms,
      signal,
      onWaiting: () => waiting.push(thread),
    });

  /** One whole turn, after which the session is idle. */
  async function say(text: string, thread = 'a', sessionId?: string) {
    using lease = await acquire(thread, sessionId);
    await lease.session.quiet();
    const turn = prompt(lease.session, text);
    const outcome = await turn.outcome;
    return { ...turn, outcome, text: turn.text(), id: lease.session.id, origin: lease.origin };
  }

  const owned = stack.move();
  const dispose = () => owned.disposeAsync();
  return { pool, scripted, logs, waiting, acquire, say, [Symbol.asyncDispose]: dispose };
}

/** Starts a turn, and records what it shows and asks. */
export function prompt(session: Session, text: string) {
  const updates: Update[] = [];
  const decided: string[] = [];
  const images: Upload[] = [];
  const asked: { request: PermissionRequest; signal: AbortSignal; answer(id?: string): void }[] =
    [];
  const stop = new AbortController();
  const outcome = session.prompt(
    [{ type: 'text', text }],
    {
      onUpdate: (update) => void updates.push(update),
      onPermission: (request, signal) =>
        new Promise((answer) => void asked.push({ request, signal, answer })),
      onImage: (image) => void images.push(image),
      onAutoDecision: ({ title }, effect) => void decided.push(`${effect}: ${title}`),
    },
    stop.signal,
  );
  const said = () => updates.map((update) => (update.kind === 'text' ? update.text : '')).join('');
  return { outcome, updates, asked, decided, images, text: said, stop: () => stop.abort() };
}
