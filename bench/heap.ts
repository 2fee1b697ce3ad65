import { join } from 'node:path';
import type { Longthread } from '../test/support/longthread.ts';
import { found } from '../test/support/until.ts';
import type { Lane } from './lane.ts';

interface Held {
  heapMiB: number;
  timers: number;
  /** `AbortSignal`s, of which each turn makes several. */
  signals: number;
}

/** Call it before longthread starts. The function that it returns looks into the main thread's heap. */
export function watchHeap(lane: Lane): () => Promise<Held> {
  const longthread = lane.bridge as Longthread;
  const { env } = longthread;
  const probe = join(import.meta.dirname, 'probe.ts');
  env.NODE_OPTIONS = `${env.NODE_OPTIONS ?? ''} --import="${probe}"`;
  return async () => {
    const from = longthread.stdout.length;
    process.kill(longthread.pid!, 'SIGUSR2');
    return JSON.parse(
      await found(() => /Held: (.*)\n/.exec(longthread.stdout.slice(from))?.[1], 120_000),
    );
  };
}
