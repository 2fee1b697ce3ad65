import { expect } from '@jest/globals';
import { COMMANDS } from '../../src/commands/catalog.ts';
import { heard, type Promises } from '../contract/contract.ts';
import { SlackSimulator } from '../support/slack/simulator.ts';
import { until } from '../support/until.ts';

export function help(promises: Promises): void {
  promises('/help lists every command, as does a word that is none', async ({ chat, users }) => {
    const asks = [() => chat.command('/help', {})];
    // Only Slack lets a person send a command that was never registered.
    if (chat instanceof SlackSimulator) asks.push(() => chat.slash('x'));
    for (const ask of asks) {
      const before = chat.privateTexts(users.alice).length;
      await ask();
      await until(() => {
        const text = chat.privateTexts(users.alice).slice(before).join('\n');
        for (const { name } of COMMANDS) expect(text).toMatch(new RegExp(`^/${name}[ :]`, 'm'));
        expect(text).toContain('/remind targets message delay:');
      });
    }
  });

  promises('"/reset the database" resets nothing, and says so', async (room) => {
    const thread = room.mention('hello');
    await thread.shows('echo: hello');
    thread.mention('/reset the database');
    const seen = () => [...thread.botTexts(), ...room.chat.privateTexts(room.users.alice)].join();
    await thread.until('the advice', () => seen().includes('/reset takes no more words'));
    thread.mention('!history');
    await thread.shows('history: hello');
    expect(heard(thread)).toEqual(['hello', '!history']);
  });
}
