import { expect } from '@jest/globals';
import { gate, type Promises } from './contract.ts';
import { blocksTagged, call, eventUrl } from './waiting-words.ts';

export function together(promises: Promises): void {
  promises('an answer outlives the usage limit that comes after it', async (room) => {
    const { line, open } = gate(room);
    const ask = call('ask_user', { question: 'Which?', choices: ['Staging', 'Production'] });
    const thread = room.mention(`${ask}\n${line}\n!limit 1`);
    await thread.click('Production');
    await thread.shows('answered by');
    open();
    await thread.shows('continuing');
    expect(blocksTagged(thread, 'interrupted').join()).toContain('The answer is: Production');
  });

  promises(
    'a command that hands an event’s URL on does not show it to the thread',
    async (room) => {
      const thread = room.mention(call('wait_for_event', { description: 'CI', timeout: '1h' }));
      const url = await eventUrl(thread);
      thread.say(`!ask gh workflow run ci.yml -f wake_url=${url}`);
      await thread.card();
      expect(thread.botTexts().join().split(url.slice(-32))).toHaveLength(2);
    },
  );
}
