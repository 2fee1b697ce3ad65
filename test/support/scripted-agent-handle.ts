import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { AgentSettings } from '../../src/config/agent.ts';
import type { McpServer } from './scripted-agent-tools.ts';

/** What the scripted agent logs, by event. */
interface Events {
  start: { args: string[] };
  authenticate: { methodId: string };
  new: { sessionId: string; cwd: string; systemPrompt?: object; mcpServers: McpServer[] };
  load: { sessionId: string; cwd: string; mcpServers: McpServer[] };
  mode: { sessionId: string; modeId: string };
  pick: { sessionId: string; kind: string; value: string; via: 'config' | 'legacy' | 'prompt' };
  steer: { sessionId: string; text: string; blocks: ContentBlock[] };
  /** `text` leaves out tagged blocks; `blocks` is the prompt as received. */
  prompt: { sessionId: string; text: string; blocks: ContentBlock[]; interrupted: boolean };
  end: { sessionId: string; text: string; stopReason: string };
  cancel: { sessionId: string };
  /** It has reached a gate. */
  gate: { sessionId: string; name: string };
  ask: { sessionId: string; title: string };
  permission: { sessionId: string; title: string; response: unknown };
  /** A tool ran: `!tool`, `!busy`, or an `!ask` that was allowed. */
  tool: { sessionId: string; title: string };
  call: { sessionId: string; name: string; input: object; text: string };
  limit: { sessionId: string };
  spawn: { sessionId: string; child: number };
  crash: { sessionId: string };
  hang: { sessionId: string };
  'told-to-exit': { cause: string };
}

type Entry<E extends keyof Events> = Events[E] & { event: E; pid: number; at: number };

const SCRIPT = fileURLToPath(new URL('start-scripted-agent.js', import.meta.url));

/** A test's side of the scripted agent: how to launch it, its gates, and its log. */
export class ScriptedAgent implements Disposable {
  readonly dir: string;

  constructor(dir = mkdtempSync(join(tmpdir(), 'scripted-agent-'))) {
    this.dir = dir;
    mkdirSync(join(dir, 'gates'), { recursive: true });
  }

  /** The keys of an `[agent]` table. `faults` are listed in scripted-agent.ts. */
  table(...faults: string[]) {
    const args = [SCRIPT, '--dir', this.dir, ...faults];
    return { command: process.execPath, args, working_dir: join(this.dir, 'work') };
  }

  settings(overrides: Partial<AgentSettings> = {}, faults: string[] = []): AgentSettings {
    return {
      name: 'scripted',
      preset: undefined,
      env: {},
      inherit_env: [],
      permissions: 'ask',
      confine: 'off',
      ...this.table(...faults),
      ...overrides,
    };
  }

  open(gate: string): void {
    writeFileSync(join(this.dir, 'gates', gate), '');
  }

  /** Deletes a session's file, as if the agent had lost it. */
  forget(sessionId: string): void {
    rmSync(join(this.dir, 'sessions', sessionId));
  }

  /** What all its processes have logged so far, in order. */
  events<E extends keyof Events>(event: E): Entry<E>[] {
    const file = join(this.dir, 'log.jsonl');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines
      .filter((line) => line.startsWith(`{"event":"${event}"`))
      .map((line) => JSON.parse(line));
  }

  /** The pids of its processes and their orphans that still run. Unconfined agents only. */
  running(): number[] {
    const pids = [
      ...this.events('start').map(({ pid }) => pid),
      ...this.events('spawn').map(({ child }) => child),
    ];
    return pids.filter(isRunning);
  }

  [Symbol.dispose](): void {
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A zombie, which a container's first process may never reap, does not count. */
export function isRunning(pid: number): boolean {
  const ps = spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' });
  if (ps.error) throw ps.error;
  return /^\s*[^Z\s]/.test(ps.stdout);
}
