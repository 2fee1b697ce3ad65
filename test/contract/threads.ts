import { expect } from '@jest/globals';
import { heard, lastBlocks, type Promises } from './contract.ts';

export function threads(promises: Promises): void {
  promises('a mention opens a thread, where replies need no mention', async (room) => {
    const thread = room.mention('hello');
    await thread.shows('echo: hello');
    thread.say('!history', { user: room.users.bob });
    await thread.shows('history: hello');
    expect(await thread.settled()).toBe('echo: hello\nhistory: hello');
  });

  promises.needing('people', 'channels')('talk between people is not for the bot', async (room) => {
    const chatter = room.say('lunch?');
    chatter.say('yes', { user: room.users.bob });
    const thread = room.mention('hello');
    await thread.shows('echo: hello');
    thread.say(`${room.chat.mention(room.users.bob)} what do you think?`);
    thread.say(`ask ${room.chat.mention(room.users.bob)} about a < b && c`);
    await thread.shows('echo: ask');
    expect(heard(thread)).toEqual(['hello', `ask @bob (${room.users.bob}) about a < b && c`]);
    expect(chatter.botTexts()).toEqual([]);
  });

  promises.needing('channels')(
    'a mention adopts an existing thread, and the agent gets a recap',
    async (room) => {
      const thread = room.say('the build is red');
      thread.say('since Tuesday', { user: room.users.bob });
      const saidAt = Date.now();
      await thread.until('the clock to move on', () => Date.now() > saidAt + 1);
      thread.mention('why?');
      await thread.shows('echo: why?');
      expect(lastBlocks(thread)[0]).toMatch(/^<thread_history>.*the build is red.*since Tuesday/s);
      thread.say('thanks');
      await thread.shows('echo: thanks');
      expect(heard(thread)).toEqual(['why?', 'thanks']);
      expect(lastBlocks(thread).join()).not.toContain('thread_history');
    },
  );

  promises.needing('people', 'channels')(
    'a direct message needs no mention, but a listed sender',
    async (room) => {
      const refused = room.say('let me in', { direct: true, user: room.users.mallory });
      const thread = room.say('psst', { direct: true });
      await thread.shows('echo: psst');
      thread.say('!history');
      await thread.shows('history: psst');
      await refused.reacts('🚫');
      expect(refused.botTexts()).toEqual([]);
    },
  );

  promises.needing('people', 'channels')(
    'the agent is told who speaks, where, and in reply to what',
    async (room) => {
      const quote = room.say('ship it on Friday').first;
      const thread = room.mention('is that wise?', { user: room.users.bob, quote });
      await thread.shows('echo: is that wise?');
      const [context = '', quoted, text] = lastBlocks(thread);
      expect(JSON.parse(context.replaceAll(/<\/?sender_context>/g, ''))).toMatchObject({
        sender_id: room.users.bob,
        sender_name: 'bob',
        display_name: expect.stringMatching(/bob/i),
        channel: room.chat.platform,
        channel_id: room.channel,
        thread_id: thread.first.id,
        is_bot: false,
        timestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT/),
      });
      expect(quoted).toMatch(/alice: ship it on Friday/i);
      expect(text).toBe('is that wise?');
    },
  );

  promises('an event that is delivered again is answered once', async (room) => {
    const thread = room.mention('once');
    room.chat.redeliver(thread.first);
    await thread.shows('echo: once');
    room.chat.redeliver(thread.first);
    thread.say('next');
    await thread.shows('echo: next');
    expect(heard(thread)).toEqual(['once', 'next']);
  });

  promises.needing('bots')(
    'once another bot has spoken in a thread, a mention is needed',
    async (room) => {
      const thread = room.mention('hello');
      await thread.shows('echo: hello');
      thread.mention('bots are off by default', { user: room.users.otherBot });
      thread.say('for either of you');
      thread.mention('for you');
      await thread.shows('echo: for you');
      expect(heard(thread)).toEqual(['hello', 'for you']);
      expect(await thread.settled()).toBe('echo: hello\necho: for you');
    },
  );
}
