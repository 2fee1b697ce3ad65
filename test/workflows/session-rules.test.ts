import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { LIMITS } from '../../src/contracts/limits.ts';
import { status, summary } from '../../src/workflows/thread/summary.ts';
import { aRunningThread, aThread } from './ruled-thread.ts';
import { prompt, robot, RULES, signal } from './signals.ts';

const STEER = { rules: { ...RULES, steers: true } };
const PICK = { agent: 'scripted', value: 'big', name: 'Big' };

function anIdleThread() {
  const thread = aRunningThread();
  thread.end();
  return thread;
}

function hurried(thread: ReturnType<typeof aThread>) {
  return thread.order().hurried?.map(({ text }) => text);
}

describe('Send now', () => {
  test('gives the agent each message once, whichever of them a turn takes', async () => {
    const step = fc.oneof(fc.constantFrom('say', 'steer', 'now'), fc.nat(3));
    await fc.assert(
      fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
        const thread = aThread();
        const sent: string[] = [];
        const got: string[] = [];
        for (const [index, each] of steps.entries()) {
          if (each === 'now') thread.send(signal('hurry'));
          else if (typeof each === 'string') {
            sent.push(`m${index}`);
            thread.send(prompt(`m${index}`, each === 'steer' ? STEER : {}));
          } else if (thread.state.turn) {
            const taken = hurried(thread)!.slice(0, each);
            got.push(...taken);
            thread.end(taken);
          } else if (thread.state.waiting.length > 0) got.push(...thread.begin()!);
        }
        if (thread.state.turn) thread.end();
        expect([...got, ...thread.drain().flat()].toSorted()).toEqual(sent.toSorted());
      }),
    );
  });

  test('in steer mode, bots and the agent’s own commands still wait', () => {
    const thread = aRunningThread();
    thread.send(prompt('beep', { ...STEER, sender: robot }));
    thread.send(prompt('/compact', STEER));
    thread.send(prompt('left', STEER));
    expect(hurried(thread)).toEqual(['left']);
    expect(status(thread.state).waiting).toBe(2);
  });

  test('a /now that arrives late leaves later messages waiting', () => {
    const thread = aRunningThread();
    thread.send(prompt('later'));
    expect(thread.send(signal('hurry', { at: Date.now() - 1000 }))).toMatch(/No message/);
    expect(hurried(thread)).toEqual([]);
  });

  test('steered messages and attachment references count towards the queue’s limits', () => {
    const thread = aRunningThread();
    const name = 'n'.repeat(LIMITS.waitingCharacters / 2);
    for (const text of ['one', 'two']) {
      const sent = prompt(text, STEER);
      sent.prompt.attachments = [{ id: text, name, bytes: 1, isVoice: false }];
      thread.send(sent);
    }
    expect(hurried(thread)).toEqual(['one']);
    expect(thread.letters()).toEqual([expect.stringContaining('was not taken')]);
  });
});

describe('a thread’s settings', () => {
  test('a repeated pick does not undo a later one', () => {
    const thread = anIdleThread();
    const first = signal('choose', { ...PICK, list: 'model' });
    thread.send(first);
    thread.send(signal('choose', { ...PICK, list: 'model', value: 'small' }));
    thread.send(first);
    expect(thread.state.choices).toEqual({ model: 'small' });
  });

  test('/use leaves the running turn alone, and passes on no session, choice or allow-all', () => {
    const thread = aRunningThread();
    thread.send(signal('choose', { ...PICK, list: 'model' }));
    thread.send(signal('use', { agent: 'other' }));
    expect(thread.order()).toMatchObject({ agent: 'scripted', stoppedBy: undefined });
    expect(thread.send(signal('choose', { ...PICK, list: 'mode' }))).toMatch(/another agent/);
    thread.state.allowAll = true;
    thread.end();
    expect(summary(thread.state).sessionId).toBe('S1');
    expect(status(thread.state).sessionId).toBeUndefined();

    thread.send(prompt('next'));
    thread.begin();
    const order = thread.order();
    expect(order).toMatchObject({ agent: 'other', predecessor: 'scripted', needsRecap: true });
    expect([order.sessionId, order.choices, order.allowAll]).toEqual([undefined, {}, false]);
  });

  test('/reset returns to the default agent and its model, and keeps the thread muted', () => {
    const thread = anIdleThread();
    thread.send(signal('use', { agent: 'other' }));
    thread.send(signal('choose', { ...PICK, agent: 'other', list: 'model' }));
    thread.send(signal('mute', { on: true }));
    thread.send(signal('reset'));
    thread.send({ ...prompt('unmentioned'), mentioned: false });
    thread.send(prompt('mentioned'));
    expect(thread.begin()).toEqual(['mentioned']);
    const { agent, predecessor, choices } = thread.order();
    expect([agent, predecessor, choices]).toEqual(['scripted', undefined, {}]);
  });

  test('/resume waits for the turn to end, and then ends the old process', () => {
    const thread = aRunningThread();
    expect(thread.send(signal('resume', PICK))).toMatch(/A turn is running/);
    thread.end();
    thread.send(signal('resume', PICK));
    expect(thread.state).toMatchObject({ session: { id: 'big' }, restarting: true });
  });

  test('Restart stops only the turn that /session showed, and keeps the session', () => {
    const thread = aRunningThread();
    expect(thread.send(signal('restart'))).toMatch(/Another turn/);
    expect(thread.order().stoppedBy).toBeUndefined();
    thread.send(signal('restart', { turnId: thread.state.turn!.id }));
    expect(thread.order().stoppedBy).toBe('Alice');
    thread.end();
    expect(thread.state).toMatchObject({ session: { id: 'S1' }, restarting: true });
  });
});
