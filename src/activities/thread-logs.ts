import { z } from 'zod';
import type { LogLine } from '../contracts/hosts.ts';

const KEPT = { threads: 100, lines: 200, characters: 1_000 };
/** Temporal's SDK adds these to a workflow's lines, and they are the same on each. */
const SDK_FIELDS = /^(sdkComponent|taskQueue|namespace|workflowId|runId|workflowType)$/;

const Line = z.looseObject({
  time: z.number(),
  level: z.coerce.string(),
  msg: z.string().default(''),
  thread: z.string(),
  turn: z.string().optional(),
});
const ToolCall = z.object({ audit: z.literal('tool'), call: z.string(), title: z.string() });

/** The end of each recent thread's part of the log, in memory. */
export class ThreadLogs {
  /** The thread that logged last is last. */
  readonly #tails = new Map<string, LogLine[]>();

  of(thread: string): LogLine[] {
    return this.#tails.get(thread) ?? [];
  }

  /** Takes one line of the log, which is masked by now. */
  keep(text: string): void {
    const line = text.includes('"thread":"') && readLine(text);
    if (!line) return;
    const { time, level, msg, thread, turn, ...fields } = line;
    const call = ToolCall.safeParse(fields).data;
    const detail = Object.entries(fields)
      .filter(([key]) => !SDK_FIELDS.test(key))
      .map(([key, value]) => `${key}=${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join(' ');
    const tool = call && { id: cut(call.call), title: cut(call.title) };
    const kept = { at: time, level, message: cut(msg), detail: cut(detail), turn, tool };

    const tail = [...this.of(thread), kept].slice(-KEPT.lines);
    this.#tails.delete(thread);
    this.#tails.set(thread, tail);
    const [oldest] = this.#tails.keys();
    if (oldest && this.#tails.size > KEPT.threads) this.#tails.delete(oldest);
  }
}

function readLine(text: string): z.infer<typeof Line> | undefined {
  try {
    return Line.safeParse(JSON.parse(text)).data;
  } catch {
    // Masking a secret can break a line's JSON, and that must not fail the code that logged it.
    return undefined;
  }
}

/** A copy, because a slice would keep the whole of a long text in memory. */
function cut(text: string): string {
  return Buffer.from(text.slice(0, KEPT.characters)).toString();
}
