import { jest } from '@jest/globals';
import { pino } from 'pino';
import { ReplyEntry } from '../../src/reply/journal.ts';
import { Reply, type ReplyOptions } from '../../src/reply/reply.ts';
import { THREAD, type MemoryChat } from '../support/memory-chat.ts';

export const STOP = { id: 'stop', label: 'Stop' };

/** A reply whose journal is `disk`, which holds JSON as a file would. */
export function replyIn(chat: MemoryChat, disk: string[] = [], more: Partial<ReplyOptions> = {}) {
  return new Reply({
    chat,
    thread: THREAD,
    key: 'turn',
    ready: undefined,
    stopButton: STOP,
    tables: 'code',
    toolDisplay: 'compact',
    journal: {
      past: disk.map((line) => ReplyEntry.parse(JSON.parse(line))),
      append: (entry) => void disk.push(JSON.stringify(entry)),
    },
    log: pino({ level: 'silent' }),
    ...more,
  });
}

/** Runs the fake clock until nothing is left to wait for. */
export async function settled<T>(promise: Promise<T>): Promise<T> {
  await jest.runAllTimersAsync();
  return promise;
}
