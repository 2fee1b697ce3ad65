import { expect } from '@jest/globals';
import { allTaken, busyThread, contract, gate, heard, lastBlocks } from './contract.ts';

const promises = contract({
  access: ({ users }) => ({
    approvers: [users.bob],
    allow_bot_messages: 'mentions',
    trusted_bot_ids: [users.otherBot],
    max_bot_turns: 2,
    message_processing_mode: 'per-message',
  }),
  config: { markdown: { tables: 'bullets' }, reactions: { enabled: false } },
});

promises.needing('people', 'access')(
  'someone who is refused gets a 🚫 and nothing else, and the log names the key',
  async (room) => {
    const { mallory } = room.users;
    const refused = {
      allowed_users: room.mention('let me in', { user: mallory }),
      allowed_channels: room.mention('over here', { channel: room.chat.channels.other }),
      allow_dm: room.say('psst', { direct: true }),
    };
    for (const [key, thread] of Object.entries(refused)) {
      await thread.reacts('🚫');
      const lines = () =>
        room.longthread.log.filter(({ event }) => event?.includes(thread.first.id));
      await thread.until('an audit line', () => lines().length > 0);
      expect(lines()).toMatchObject([{ audit: 'refusal', msg: expect.stringContaining(key) }]);
      expect([...thread.botTexts(), ...heard(thread)]).toEqual([]);
    }
  },
);

promises.needing('people')(
  'being in a thread lets nobody prompt or command the bot',
  async (room) => {
    const thread = room.mention('hello');
    await thread.shows('echo: hello');
    const reply = thread.say('me too', { user: room.users.mallory });
    await thread.reacts('🚫', thread.mention('/reset', { user: room.users.mallory }));
    thread.say('!history');
    await thread.shows(/history: hello$/);
    expect(thread.reactions(reply)).toEqual([]);
  },
);

promises.needing('people', 'access')('only approvers answer a request', async (room) => {
  const { alice, bob, otherBot } = room.users;
  const thread = room.mention('!ask make deploy');
  await thread.tellsPrivately(alice, 'not allowed', () => thread.click('Allow once', alice));
  thread.mention('/approve', { user: otherBot });
  await thread.reacts('🚫', thread.mention('/approve'));
  await thread.command('/deny', 'Denied.', bob);
  await thread.shows('denied: make deploy');
});

promises.needing('bots', 'access')(
  'a trusted bot is heard until the cap, and again after a person',
  async (room) => {
    const user = room.users.otherBot;
    const thread = room.mention('one', { user });
    await thread.shows('echo: one');
    expect(lastBlocks(thread)[0]).toContain('"is_bot":true');
    thread.say('with no mention', { user });
    for (const text of ['two', 'three']) thread.mention(text, { user });
    await thread.shows('2 turns in a row');
    thread.mention('go on');
    thread.mention('four', { user });
    await thread.shows('echo: four');
    expect(heard(thread)).toEqual(['one', 'two', 'go on', 'four']);
  },
);

promises.needing('bots')(
  'a command with no mention counts only while no other bot has spoken',
  async (room) => {
    const { line, open } = gate(room);
    const thread = room.mention(`!ask one\n!ask two\n${line}`);
    await thread.card();
    thread.say('/approve', { user: room.users.bob });
    await thread.shows(/🔐.*two/s);
    thread.say('May I push?', { user: room.users.otherBot });
    thread.say('/approve', { user: room.users.bob });
    thread.mention('/deny', { user: room.users.bob });
    open();
    await thread.shows(/(ran|denied): two/);
    expect(await thread.settled()).toMatch(/ran: one.*denied: two/s);
  },
);

promises.needing('access')(
  'per-message gives each waiting message a turn of its own',
  async (room) => {
    const { thread, finish } = await busyThread(room);
    thread.say('one');
    thread.say('two');
    await allTaken(thread, room);
    finish();
    await thread.shows('echo: two');
    expect(heard(thread).slice(1)).toEqual(['one', 'two']);
  },
);

promises('a table keeps all its cells', async (room) => {
  const thread = room.mention('!say | Pet | Legs |\\n|---|---|\\n| cat | 4 |\\n| hen | 2 |');
  await thread.shows(/cat.*4.*hen.*2/s);
  expect(await thread.settled()).toMatch(/Legs.*4/s);
});
