import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { LIMITS } from '../../src/contracts/limits.ts';
import type { Signal } from '../../src/contracts/signals.ts';
import * as turns from '../../src/workflows/thread/rules/turns.ts';
import { aRunningThread, aThread } from './ruled-thread.ts';
import { prompt, question, robot, RULES, signal } from './signals.ts';

describe('the queue', () => {
  test('runs each prompt once and in order, however events repeat and turns fall', async () => {
    const step = fc.oneof(fc.constant('new'), fc.constant('turn'), fc.nat());
    await fc.assert(
      fc.property(fc.array(step, { maxLength: 1500, size: 'max' }), (steps) => {
        const thread = aThread();
        const sent: Signal[] = [];
        const ran: string[] = [];
        const start = Date.now() - 10_000;
        for (const each of steps) {
          if (each === 'turn') ran.push(...thread.drain().flat());
          else if (each === 'new')
            thread.send(
              (sent[sent.length] = prompt(`m${sent.length}`, { at: start + sent.length })),
            );
          else if (sent.length > 0) thread.send(sent[each % sent.length]!);
        }
        ran.push(...thread.drain().flat());
        expect(ran).toEqual(sent.map(({ eventId }) => eventId));
        expect(thread.state.seen.length).toBeLessThanOrEqual(300);
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test('joins waiting messages, but sends an agent command alone', () => {
    const thread = aThread();
    for (const text of ['a', 'b', '/compact', 'c', 'd']) thread.send(prompt(text));
    expect(thread.drain()).toEqual([['a', 'b'], ['/compact'], ['c', 'd']]);
  });

  test('keeps messages apart in per-message mode', () => {
    const thread = aThread();
    for (const text of ['a', 'b'])
      thread.send(prompt(text, { rules: { ...RULES, joinsPrompts: false } }));
    expect(thread.drain()).toEqual([['a'], ['b']]);
  });

  test('follows edits and deletions of waiting messages, and of no others', () => {
    const thread = aRunningThread();
    for (const text of ['b', 'c']) thread.send(prompt(text));
    thread.send(signal('revise', { messageId: 'first', text: 'too late' }));
    thread.send(signal('revise', { messageId: 'b', text: 'better' }));
    thread.send(signal('revise', { messageId: 'c' }));
    expect(thread.order().prompts[0]?.text).toBe('first');
    thread.end();
    expect(thread.drain()).toEqual([['better']]);
  });

  test('says that a message was not taken when it is full', () => {
    const thread = aRunningThread();
    for (let n = 0; n <= LIMITS.waitingMessages; n++) thread.send(prompt(`m${n}`));
    expect(thread.state.waiting).toHaveLength(LIMITS.waitingMessages);
    expect(thread.letters()).toEqual([expect.stringContaining('was not taken')]);
  });

  test('stays within a Temporal payload when it is as full as can be', () => {
    const thread = aThread();
    const fill = (round: number) => {
      for (let n = 0; n < 400; n++)
        thread.send(prompt('語'.repeat(4_000), { id: `${round}-${n}` }));
    };
    fill(1);
    thread.begin();
    fill(2);
    expect(Buffer.byteLength(JSON.stringify(thread.state))).toBeLessThan(2_000_000);
  });

  test('asks before it runs a message that comes late', () => {
    const thread = aThread();
    for (const text of ['a', 'b']) thread.send(prompt(text, { at: Date.now() - 3 * 3_600_000 }));
    expect(thread.drain()).toEqual([]);
    expect(thread.state.outbox[0]?.post.buttons?.map(({ label }) => label)).toEqual([
      'Run',
      'Skip',
    ]);
    thread.send(signal('release', { messageId: 'a', run: false }));
    thread.send(signal('release', { messageId: 'b', run: true }));
    expect(thread.send(signal('release', { messageId: 'a', run: true }))).toMatch(/already/);
    expect(thread.drain()).toEqual([['b']]);
  });
});

describe('other bots', () => {
  test('make a mention necessary once one has spoken', () => {
    const thread = aThread();
    thread.send(prompt('before', { onlyIfSoleBot: true }));
    thread.send(signal('overheard', { isBot: true }));
    thread.send(prompt('after', { onlyIfSoleBot: true }));
    thread.send(prompt('mentioned'));
    expect(thread.drain()).toEqual([['before', 'mentioned']]);
  });

  test('are stopped at the cap with one notice that pings nobody, until a person writes', () => {
    const thread = aThread();
    const exchange = (id: string) => {
      thread.send(prompt(id, { sender: robot }));
      return thread.drain().length;
    };
    expect(['1', '2', '3', '4', '5'].map(exchange)).toEqual([1, 1, 1, 0, 0]);
    expect(thread.letters()).toEqual([expect.stringContaining('3 turns in a row')]);
    expect(thread.state.outbox[0]?.post.notify).toBeUndefined();
    thread.send(signal('overheard', { isBot: false }));
    expect(exchange('6')).toBe(1);
  });
});

describe('cancel and reset', () => {
  test('cancel keeps waiting messages', () => {
    const thread = aRunningThread();
    thread.send(prompt('next'));
    expect(thread.send(signal('cancel'))).toBe('Stopping. 1 waiting message will run next.');
    expect(thread.order().stoppedBy).toBe('Alice');
    thread.end();
    expect(thread.drain()).toEqual([['next']]);
  });

  test('the Stop button of an earlier turn stops nothing', () => {
    const thread = aRunningThread();
    expect(thread.send(signal('cancel', { turnId: 'old' }))).toMatch(/already ended/);
    expect(thread.order().stoppedBy).toBeUndefined();
  });

  test('reset forgets the session, also when the stopped turn reports it afterwards', () => {
    const thread = aRunningThread();
    for (const text of ['b', 'c']) thread.send(prompt(text));
    expect(thread.send(signal('reset'))).toMatch(/Dropped 2 waiting messages/);
    thread.end();
    expect(thread.state).toMatchObject({ session: undefined, waiting: [], retiring: true });
  });

  test('a reset that is delivered again never wipes a later session', () => {
    const thread = aThread();
    const reset = signal('reset', { at: Date.now() - 5_000 });
    thread.send(reset);
    thread.state.retiring = false;
    for (let n = 0; n < 400; n++) {
      thread.send(prompt(`m${n}`));
      thread.drain();
      thread.send(reset);
      expect(thread.state.session?.id).toBe('S1');
    }
  });

  test('a session is not offered to another agent', () => {
    const thread = aRunningThread();
    thread.end();
    thread.send(prompt('b', { rules: { ...RULES, agent: 'other' } }));
    thread.begin();
    expect(thread.order()).toMatchObject({
      agent: 'other',
      sessionId: undefined,
      needsRecap: true,
    });
  });
});

describe('questions', () => {
  const answers = (thread: ReturnType<typeof aThread>) =>
    thread.order().questions.map(({ answer }) => answer?.choice.id);

  test('take one answer each, and record who gave it', () => {
    const thread = aRunningThread();
    thread.ask(question('q1'), question('q2'));
    expect(thread.send(signal('decision', { questionId: 'q2', pick: '0' }))).toBeUndefined();
    expect(thread.send(signal('decision', { questionId: 'q2', pick: '1' }))).toMatch(/closed/);
    expect(answers(thread)).toEqual([undefined, 'no']);
    expect(thread.letters().at(-1)).toMatch(/touch q2\nDenied by Alice/);
  });

  test('take a typed answer only when it can mean one thing', () => {
    const thread = aRunningThread();
    thread.ask(question('q1'), question('q2'));
    expect(thread.send(signal('decision', { pick: 'allow', at: Date.now() - 60_000 }))).toMatch(
      /Nothing/,
    );
    expect(thread.send(signal('decision', { pick: 'allow' }))).toMatch(/Several/);
    thread.send(signal('decision', { questionId: 'q1', pick: '0' }));
    expect(thread.send(signal('decision', { pick: 'allow' }))).toBe('Approved.');
    expect(answers(thread)).toEqual(['no', 'go']);
  });

  test('"allow all" answers what is open, chooses no answer for anyone, and ends with a reset', () => {
    const thread = aRunningThread();
    const choices = ['red', 'blue'].map((id) => ({ id, label: id, effect: 'answer' as const }));
    thread.ask(question('q1'), question('q2'), { ...question('q3'), choices });
    thread.send(signal('decision', { questionId: 'q1', pick: 'allow-all' }));
    expect(answers(thread)).toEqual(['go', 'go', undefined]);
    expect(thread.order().allowAll).toBe(true);
    thread.send(signal('reset'));
    expect(thread.order().allowAll).toBe(false);
  });

  test('are withdrawn by a stop, after which a click approves nothing', () => {
    const thread = aRunningThread();
    thread.ask(question('q1'));
    thread.send(signal('cancel'));
    expect(thread.send(signal('decision', { questionId: 'q1', pick: '1' }))).toMatch(/closed/);
    expect(answers(thread)).toEqual([]);
    expect(thread.state.outbox.map(({ kind }) => kind)).toEqual(['card', 'close-card']);
  });

  test('do not carry an answer to a new host if the lost one may have applied it', () => {
    const thread = aRunningThread();
    const { state } = thread;
    turns.placed(state, 'first');
    thread.ask(question('q1'), question('q2'));
    thread.send(signal('decision', { questionId: 'q1', pick: '1' }));
    turns.detached(state, state.turn!, thread.order());
    thread.send(signal('decision', { questionId: 'q2', pick: '1' }));
    turns.hostLost(state, state.turn!);
    turns.placed(state, 'second');
    expect(thread.order()).toMatchObject({ moved: true, begun: true, questions: [{ id: 'q2' }] });
  });
});
