import { expect } from '@jest/globals';
import { heard, type Promises } from './contract.ts';
import { flush } from './waiting-words.ts';

export function limits(promises: Promises): void {
  promises('a usage limit parks the turn, which goes on by itself', async (room) => {
    const thread = room.mention('!say half\n!limit 1');
    await thread.shows('continuing');
    const all = await flush(thread);
    expect(all).toMatch(/half.*reached a usage limit.*continuing/s);
    expect(all.match(/half|continuing/g)).toHaveLength(2);
  });

  promises('messages queue behind a parked turn, until Try now gets through', async (room) => {
    const thread = room.mention('!say half\n!limit 3600 2');
    const first = await thread.card('Try now');
    expect(first.text).toMatch(/usage limit\. I will go on in (59|60) min/);
    expect(first.buttons).toEqual(['Try now', 'Hand over to second', 'Cancel']);
    thread.say('and then this');

    await thread.click('Try now');
    await thread.shows(/Tried again by alice/i);
    await thread.card('Try now');
    await thread.tellsPrivately(room.users.alice, 'already over', () =>
      room.chat.click(first, 'Try now'),
    );
    expect(heard(thread)).not.toContain('and then this');
    await thread.click('Try now');
    await thread.shows('echo: and then this');
    expect(await thread.settled()).toMatch(/continuing.*echo: and then this/s);
  });

  promises('a parked turn can be handed to another agent, or cancelled', async (room) => {
    const handed = room.mention('!say half\n!limit 3600 9');
    const dropped = room.mention('!say half\n!limit 3600 9');
    await handed.click('Hand over to second');
    await handed.shows('continuing');
    expect(await handed.settled()).toMatch(/Handed to second by alice/i);
    expect(handed.prompts()).toHaveLength(1);

    await dropped.click('Cancel');
    await dropped.shows(/usage limit.*Cancelled by alice/is);
    expect(await flush(dropped)).not.toContain('continuing');
  });

  promises('a login error does not park the turn', async (room) => {
    const thread = room.mention('!error {"code":-32000,"message":"Authentication required"}');
    await thread.shows(/log(ged)? ?in/i);
    expect(await flush(thread)).not.toContain('usage limit');
  });
}
