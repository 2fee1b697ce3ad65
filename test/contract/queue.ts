import { expect } from '@jest/globals';
import { isRunning } from '../support/scripted-agent-handle.ts';
import { allTaken, busyThread, heard, lastBlocks, type Promises } from './contract.ts';

export function queue(promises: Promises): void {
  promises(
    'waiting messages join, in order, as they stand after edits and deletions',
    async (room) => {
      const { thread, finish } = await busyThread(room);
      thread.say('one');
      const mistyped = thread.say('tow', { user: room.users.bob });
      const regretted = thread.say('never mind');
      thread.say('three');
      room.chat.edit(mistyped, 'two');
      room.chat.delete(regretted);
      await allTaken(thread, room);
      finish();
      await thread.shows('echo: three');
      expect(heard(thread).slice(1)).toEqual(['one\ntwo\nthree']);
      expect(
        lastBlocks(thread)
          .join()
          .match(/"sender_name":"\w+"/g)
          ?.join(),
      ).toMatch(new RegExp(`alice.*${room.nameOf(room.users.bob)}.*alice`));
    },
  );

  promises('a command that is not ours reaches the agent as typed, alone', async (room) => {
    const { thread, finish } = await busyThread(room);
    thread.say('before');
    thread.mention('/compact keep the plan');
    thread.say('after');
    await allTaken(thread, room);
    finish();
    await thread.shows('echo: after');
    expect(heard(thread).slice(1)).toEqual(['before', '/compact keep the plan', 'after']);
    expect(thread.prompts()[2]?.blocks).toEqual([{ type: 'text', text: '/compact keep the plan' }]);
  });

  promises('/cancel stops the turn, and keeps the session and what waits', async (room) => {
    const { thread } = await busyThread(room);
    thread.say('!history');
    await allTaken(thread, room);
    await thread.command('/cancel', 'Stopping. 1 waiting message will run next.');
    await thread.shows('history: !say started');
    expect(await thread.settled()).toMatch(/^started\s+Stopped by alice\..*history/is);
  });

  promises('/reset forgets the session, and says how many messages it dropped', async (room) => {
    const { thread } = await busyThread(room);
    thread.say('one');
    thread.say('two');
    await allTaken(thread, room);
    await thread.command('/reset', 'Dropped 2 waiting messages.');
    thread.say('!history');
    await thread.shows(/^history:\s*$/);
    const [before, after, ...more] = thread.prompts();
    expect(after?.sessionId).not.toBe(before?.sessionId);
    expect(more).toEqual([]);
  });

  promises('Stop ends its own turn, for those who may prompt, and no later one', async (room) => {
    const { thread } = await busyThread(room);
    const { mallory, bob } = room.users;
    if (room.has('people')) {
      await thread.tellsPrivately(mallory, 'not allowed', () => thread.click('Stop', mallory));
    }
    const reply = await thread.click('Stop', bob);
    await thread.shows(new RegExp(`Stopped by ${room.nameOf(bob)}`, 'i'));
    await thread.settled();
    thread.say('!say again\n!gate never');
    await thread.shows('again');
    await thread.tellsPrivately(bob, 'already ended', () =>
      room.chat.click(reply, 'Stop', { user: bob }),
    );
    thread.mention('/cancel');
    await thread.shows(/again.*Stopped by alice/is);
  });

  promises('an agent that ignores a cancel is ended, with all that it started', async (room) => {
    const thread = room.mention('!spawn\n!say stuck\n!hang');
    await thread.shows('stuck');
    const { pid } = thread.prompts()[0]!;
    const { child } = room.agent.events('spawn').find((event) => event.pid === pid)!;
    await thread.click('Stop');
    await thread.shows(/Stopped by alice/i);
    thread.say('still there?');
    await thread.shows('echo: still there?');
    await thread.until('both processes to end', () => ![pid, child].some(isRunning));
  });

  promises('a message past the size limit is refused in words', async (room) => {
    const thread = room.mention('hello');
    await thread.shows('echo: hello');
    const huge = thread.say('x'.repeat(50_001));
    await thread.reacts('🚫', huge);
    const told = () => [...room.chat.privateTexts(room.users.alice), ...thread.botTexts()].join();
    await thread.until('the reason', () => told().includes('over 50000 characters'));
    expect(heard(thread)).toEqual(['hello']);
  });

  promises('a full queue refuses the next message, and keeps the rest', async (room) => {
    const { thread, finish } = await busyThread(room);
    const texts = Array.from({ length: 51 }, (_, index) => `m${index + 1}`);
    for (const text of texts) thread.say(text, { user: room.users.bob });
    expect((await thread.shows('at most 50 waiting messages')).pinged).toContain(room.users.bob);
    finish();
    await thread.shows('echo: m50');
    expect(heard(thread).slice(1)).toEqual([texts.slice(0, 50).join('\n')]);
  });
}
