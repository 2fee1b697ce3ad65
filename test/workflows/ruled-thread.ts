// A thread's state under its rules alone, with no Temporal.
import type { Signal } from '../../src/contracts/signals.ts';
import { ThreadState } from '../../src/contracts/thread-state.ts';
import type { Limit } from '../../src/contracts/waits.ts';
import { receive } from '../../src/workflows/thread/rules/receive.ts';
import * as turns from '../../src/workflows/thread/rules/turns.ts';
import { newThread, prompt, type question } from './signals.ts';

export function aThread() {
  const state = ThreadState.parse(newThread('T1'));
  const self = {
    state,
    /** Returns what the sender would be told. */
    send(sent: Signal) {
      receive(state, sent, Date.now());
      return state.receipts.find(({ ticket }) => ticket === sent.eventId)?.text;
    },
    begin() {
      turns.begin(state, crypto.randomUUID(), Date.now());
      return state.turn?.prompts.map(({ text }) => text);
    },
    order: () => turns.order(state, state.turn!),
    ask(...questions: ReturnType<typeof question>[]) {
      turns.reported(
        state,
        state.turn!,
        self.order(),
        {
          kind: 'asking',
          sessionId: 'S1',
          questions,
        },
        Date.now(),
      );
    },
    end(steered: string[] = [], limit?: Limit) {
      const report = { kind: 'ended', sessionId: 'S1', ending: 'finished' } as const;
      turns.reported(state, state.turn!, self.order(), { ...report, steered, limit }, Date.now());
    },
    /** Runs every waiting turn, and returns their prompts. */
    drain() {
      const ran = [];
      while (state.waiting.length > 0) {
        const texts = self.begin();
        if (texts) ran.push(texts);
        if (state.turn) self.end();
      }
      return ran;
    },
    letters: () =>
      state.outbox.map(({ post }) => post.blocks.map((b) => 'text' in b && b.text).join('\n')),
  };
  return self;
}

export function aRunningThread() {
  const thread = aThread();
  thread.send(prompt('first'));
  thread.begin();
  return thread;
}
