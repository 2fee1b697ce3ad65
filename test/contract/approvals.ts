import { expect } from '@jest/globals';
import type { Promises } from './contract.ts';

export function approvals(promises: Promises): void {
  promises('a request pings the asker, and "Allow once" allows it once', async (room) => {
    const { alice, bob, mallory } = room.users;
    const thread = room.mention('!ask make build\n!ask make deploy');
    const card = await thread.card();
    expect(card.text).toContain('make build');
    expect(card.buttons.toSorted()).toEqual(['Allow all in this thread', 'Allow once', 'Deny']);
    expect(card.pinged).toContain(alice);

    if (room.has('people')) {
      await thread.tellsPrivately(mallory, 'not allowed', () =>
        thread.click('Allow once', mallory),
      );
    }
    await thread.click('Allow once', bob);
    await thread.shows(new RegExp(`make build.*Allowed once by ${room.nameOf(bob)}`, 'is'));
    await thread.shows(/🔐.*make deploy/s);
    await thread.tellsPrivately(bob, 'already answered', () =>
      room.chat.click(card, 'Allow once', { user: bob }),
    );
    await thread.click('Deny');
    await thread.shows('denied: make deploy');
    expect(await thread.settled()).toMatch(/ran: make build.*Denied by alice/is);
  });

  promises('"Allow all" lasts for its thread, until a reset', async (room) => {
    const thread = room.mention('!ask one\n!ask two');
    await thread.click('Allow all in this thread');
    await thread.shows('ran: two');
    thread.say('!ask three');
    await thread.shows('ran: three');
    const { sessionId } = thread.prompts()[0]!;
    const answers = room.agent.events('permission').filter((e) => e.sessionId === sessionId);
    expect(JSON.stringify(answers)).not.toContain('always');

    const other = room.mention('!ask elsewhere');
    await other.click('Deny');
    await thread.command('/reset', 'Session reset');
    thread.say('!ask four');
    await thread.click('Deny');
    await thread.shows('denied: four');
  });

  promises('/approve and /deny can be typed', async (room) => {
    const thread = room.mention('!ask one\n!ask two');
    await thread.card();
    thread.mention('/approve');
    await thread.shows(/🔐.*two/s);
    thread.mention('/deny');
    await thread.shows('denied: two');
    expect(await thread.settled()).toContain('ran: one');
  });

  promises('a question gets a button for each of its answers', async (room) => {
    const thread = room.mention('!choose Red|Green');
    expect((await thread.card('Green')).buttons).toEqual(['Red', 'Green', 'Skip']);
    await thread.command('/approve', 'Please use its buttons');
    await thread.click('Green');
    await thread.shows('chose: Green');
  });

  promises('a cancel withdraws an open request, whose card then approves nothing', async (room) => {
    const thread = room.mention('!ask rm -r build');
    const old = await thread.card();
    thread.mention('/cancel');
    await thread.shows(/Withdrawn: stopped by alice/i);
    await thread.shows(/Stopped by [Aa]lice/);
    await thread.settled();

    const { bob } = room.users;
    thread.say('!ask rm -r build');
    await thread.card();
    await thread.tellsPrivately(bob, 'its turn has ended', () =>
      room.chat.click(old, 'Allow once', { user: bob }),
    );
    await thread.click('Deny');
    await thread.shows('denied: rm -r build');
    expect(await thread.settled()).not.toContain('ran:');
  });
}
