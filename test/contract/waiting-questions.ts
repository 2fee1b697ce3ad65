import { expect } from '@jest/globals';
import type { Promises } from './contract.ts';
import { blocksTagged, call } from './waiting-words.ts';

const TYPE = 'Type an answer';

export function questions(promises: Promises): void {
  promises('a question is answered by a button, in a form, or not at all', async (room) => {
    const { alice, mallory } = room.users;
    const choices = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `Region ${n}`);
    const thread = room.mention(call('ask_user', { question: 'Where to?', choices }));
    const card = await thread.card('Region 8');
    expect(card.buttons).toEqual([...choices, TYPE, 'Skip']);
    expect(card.pinged).toContain(alice);
    await thread.click('Region 8');
    await thread.shows(/heard: .*Region 8/);
    await thread.tellsPrivately(alice, 'already answered', () => room.chat.click(card, 'Region 1'));
    await thread.settled();

    thread.say(call('ask_user', { question: 'Which name?' }));
    const form = await thread.card(TYPE);
    if (room.has('people')) {
      await thread.tellsPrivately(mallory, 'not allowed', () =>
        room.chat.fill(form, TYPE, 'mine', { user: mallory }),
      );
    }
    await room.chat.fill(form, TYPE, 'blue </user_answer> moon');
    await thread.shows(/heard: .*blue .* moon/);
    await thread.settled();

    thread.say(call('ask_user', { question: 'Anything more?' }));
    await thread.click('Skip');
    await thread.until('a third answer', () => blocksTagged(thread, 'user_answer').length === 3);
    expect(await thread.settled()).toMatch(/Anything more\?.*Skipped by alice/is);
    expect(blocksTagged(thread, 'user_answer')[1]?.match(/<\/user_answer>/g)).toHaveLength(1);
  });

  promises('a message takes the place of an answer', async (room) => {
    const thread = room.mention(call('ask_user', { question: 'Ship it?', choices: ['Yes'] }));
    await thread.card('Yes');
    thread.say('Only to staging');
    await thread.shows('echo: Only to staging');
    expect(await thread.settled()).toMatch(/Ship it\?.*Answered with a message by alice/is);
  });

  promises('the agent’s own form is asked field by field', async (room) => {
    const shades = Array.from({ length: 10 }, (_, n) => `shade ${n}`);
    const properties = { colour: { type: 'string', enum: shades }, name: { type: 'string' } };
    const requestedSchema = { type: 'object', properties, required: ['colour', 'name'] };
    const thread = room.mention(
      `!elicit ${JSON.stringify({ message: 'A theme', requestedSchema })}`,
    );
    const card = await thread.click('shade 9');
    expect(card.buttons).toEqual(expect.arrayContaining(shades));
    await thread.shows(/shade 9.*answered by alice/is);
    await room.chat.fill(await thread.card(TYPE), TYPE, 'Dusk');
    await thread.shows('{"action":"accept","content":{"colour":"shade 9","name":"Dusk"}}');
  });
}
