import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, test } from '@jest/globals';
import { startBridge } from '../support/conversation.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { Folder, serve } from '../workspaces/rig.ts';
import { ask, channelIn, expectIgnored, projectsRoot, server } from './rig.ts';

/** Passes requests on to a git server, but leaves them unanswered until it is opened. */
async function gateBefore(address: string) {
  const gate = { isOpen: false, held: 0 };
  const proxy = createServer(({ url }, response) => {
    if (gate.isOpen) response.writeHead(302, { location: `http://${address}${url}` }).end();
    else gate.held++;
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(gate, {
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}/repo.git`,
    [Symbol.dispose]: () => proxy.close().closeAllConnections(),
  });
}

describeNeeding(['git'], 'a hub where only channels are listed', () => {
  test('lets in only its installer and the listed people, and finishes a clone after kill -9', async () => {
    await using bridge = await startBridge({
      platforms: ['discord'],
      simulator: { rateLimits: false },
      access: ({ users }) => ({ allowed_users: [], admin_users: [users.bob] }),
    });
    const room = bridge.on('discord');
    const { users, chat, longthread } = room;
    const repository = new Folder(`${longthread.home}/origin`).init().commit({ 'a.txt': 'a' });
    using origin = await serve(repository);
    using gate = await gateBefore(origin.address);

    await ask(room, '/install', 'not allowed', { channel: chat.channels.other });
    await ask(room, '/install', 'Made');
    const channel = await channelIn(room, 'node', 'bot-commands');
    await ask(room, '/project open shop', 'not allowed', { channel });
    const use = { channel, user: users.bob, values: { url: gate.url } };
    await ask(room, '/project open shop', 'Cloning shop', use);
    await until(() => gate.held > 0);
    await ask(room, '/project open shop', 'still being opened', use);
    expect(server(room).channels.map(({ name }) => name)).not.toContain('shop');

    await longthread.stop('SIGKILL');
    gate.isOpen = true;
    await longthread.start();
    room.channel = await channelIn(room, 'node', 'shop');
    await until(() => chat.channelMessages(room.channel).length > 0);
    expect(projectsRoot(room).read('shop/a.txt')).toBe('a');

    await room.say('from bob', { user: users.bob }).shows('echo: from bob');
    await expectIgnored(room, room.say('from mallory', { user: users.mallory }));
    await room.mention('let me in', { user: users.mallory }).reacts('🚫');
    expect(await ask(room, '/project list', 'shop: node')).not.toContain('being opened');
  }, 240_000);
});
