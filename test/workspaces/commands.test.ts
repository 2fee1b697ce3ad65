import { expect, jest, test } from '@jest/globals';
import { gate } from '../contract/contract.ts';
import { prepareBridge } from '../support/conversation.ts';
import { Longthread } from '../support/longthread.ts';
import { describeNeeding } from '../support/programs.ts';
import { startTemporal } from '../support/temporal.ts';
import { found, until } from '../support/until.ts';
import { Folder, serve } from './rig.ts';

jest.setTimeout(180_000);

describeNeeding(['git'], 'with the gateway and the worker apart', () => {
  test('a clone’s thread is diffed in private, and merged once and only when idle', async () => {
    await using stack = new AsyncDisposableStack();
    const temporal = stack.adopt(await startTemporal(), (env) => env.teardown());
    const config = {
      temporal: { address: temporal.address, signing_key: 'a key that both of them share' },
      reactions: { enabled: false },
      projects: { root: 'root' },
    };
    const bridge = stack.use(
      await prepareBridge({ platforms: ['slack'], simulator: { rateLimits: false }, config }),
    );
    const worker = stack.use(new Longthread(bridge.config));
    await Promise.all([bridge.longthread.start('gateway'), worker.start('worker')]);
    const room = bridge.on('slack');
    const { chat, users } = room;
    const told = (text: string) => chat.privateTexts(users.alice).filter((t) => t.includes(text));

    const source = new Folder(`${worker.dir}/source`).init().commit({ 'a.txt': 'a\n' });
    const values = { name: 'shop', url: stack.use(await serve(source)).url() };
    await chat.command('/project open', { channel: room.channel, values });
    await until(() => expect(told('shop')).toContainEqual(expect.stringContaining('fresh clone')));
    const home = new Folder(`${worker.dir}/root/shop`);

    const { line, open } = gate(room);
    const secret = config.temporal.signing_key;
    const thread = room.mention(
      `!sh echo ${secret} | tee new.txt\n!say edited\n${line}\n!say done`,
    );
    await thread.shows('edited');
    await thread.command('/diff', 'new.txt +1 -0');
    const file = await found(() => chat.privateMessages(users.alice).flatMap((m) => m.files)[0]);
    expect(Buffer.from(file.data).toString()).toMatch(/^\+\+\+ b\/new.txt\n.*\n\+\[masked\]\n$/m);
    expect(thread.botMessages().flatMap(({ files }) => files)).toEqual([]);

    await thread.command('/merge', 'still working');
    expect(home.has('new.txt')).toBe(false);
    open();
    await thread.shows('done');
    await thread.settled();
    await until(async () => {
      await thread.command('/merge', '');
      return told('Merged into main').length > 0;
    });
    expect(home.has('new.txt')).toBe(true);

    const typed = thread.mention('/merge');
    await until(() => told('nothing to merge').length === 1);
    thread.say('!sh touch later.txt\n!say again');
    await thread.shows('again');
    await thread.settled();
    await bridge.longthread.stop();
    await bridge.longthread.start('gateway');
    chat.redeliver(typed);
    await thread.command('/diff', 'later.txt');
    expect(home.has('later.txt')).toBe(false);
  });
});
