// What the recorder does with the real program. A new workflow, or a new path in one, belongs here.
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { sharedQueue } from '../../src/contracts/ids.ts';
import { call, eventUrl, turnEnds, wakeMe } from '../contract/waiting-words.ts';
import type { Bridge, Room } from '../support/conversation.ts';
import { found, until } from '../support/until.ts';
import { Folder } from '../workspaces/rig.ts';
import { HOST } from './recording.ts';

const RAISE = 'Raise and go on';

/** Waits until a workflow of this type has ended in this way. */
export async function ended(client: Client, type: string, status = 'Completed'): Promise<void> {
  const query = `WorkflowType = '${type}' AND ExecutionStatus = '${status}'`;
  await until(async () => (await client.workflow.count(query)).count > 0, 90_000).catch((cause) => {
    throw new Error(`No workflow came to ${query}.`, { cause });
  });
}

export function setReminders(room: Room): void {
  room.mention('/remind me in 1m stand up');
  room.mention('/remind me in 30d renew the certificate');
}

export async function busyThread(room: Room): Promise<void> {
  const { chat, agent, users } = room;
  const thread = room.mention('!say begun\n!gate queue');
  await thread.shows('begun');
  await thread.reacts('👀', thread.say('second'));
  await thread.reacts('👀', thread.say('third', { user: users.bob }));
  agent.open('queue');
  await thread.shows(/echo:[^]*third/);

  thread.say('!ask make');
  await thread.click('Allow once');
  await thread.shows('ran: make');
  await thread.settled();

  await thread.command('/models', 'Page 1 of 2');
  const list = await found(() => chat.privateMessages(users.alice).findLast((m) => m.menu[0]));
  await chat.pick(list, 'Model 2');
  await until(() => room.longthread.log.some(({ audit }) => audit === 'settings'));

  thread.say('!picks\n!gate never');
  await thread.shows('picks: model-2');
  await thread.command('/session', '');
  await chat.command('/cancel', { thread: thread.id });
  await thread.shows('Stopped');
  await thread.settled();

  await chat.command('/reset', { thread: thread.id });
  thread.say('afresh');
  await thread.shows('echo: afresh');
  await thread.settled();
}

/** It leaves a wait and a parked turn open, as a running thread would have them. */
export async function waitingThread(room: Room): Promise<void> {
  const thread = room.mention(wakeMe('5s', 'look again'));
  await thread.shows(/heard:.*look again/);

  thread.say(call('wait_for_event', { description: 'the build', timeout: '1d' }));
  await fetch(await eventUrl(thread), { method: 'POST', body: 'green' });
  await thread.shows(/heard:.*green/);

  thread.say(call('ask_user', { question: 'Which?', choices: ['Left', 'Right'] }));
  await thread.click('Left');
  await thread.shows(/heard:.*Left/);

  thread.say('!say half\n!limit 1');
  await turnEnds(thread, 'continuing');

  thread.say('!say busy\n!gate never');
  await thread.shows('busy');
  await thread.command('/now the other file', 'Sending now');
  await turnEnds(thread, 'echo: the other file');

  thread.say(`${wakeMe('30d', 'next month')}\n!limit 86400`);
  await thread.card('Try now');
}

export async function projectThread(room: Room): Promise<void> {
  const { chat, longthread, users } = room;
  const channel = chat.channels.other;
  new Folder(join(longthread.home, 'longthread-projects/shop')).init().commit({ 'a.txt': 'a\n' });
  async function run(line: string, values: Record<string, string>, answer: string) {
    const before = chat.privateTexts(users.alice).length;
    await chat.command(line, { channel, values });
    await until(() => chat.privateTexts(users.alice).slice(before).join().includes(answer));
  }
  await run('/project open', { name: 'shop' }, 'Opened shop');
  await run('/project set', { worktrees: 'true', thread_budget: '1' }, 'Saved.');

  const thread = room.mention('!sh touch b.txt\n!usage 900 8000 1.5\n!busy never', { channel });
  await thread.shows('Stopped by the budget');
  await thread.reacts('👀', thread.mention('!usage 950 8000 1.75\nkept'));
  await thread.click(RAISE);
  await thread.shows('echo: kept');
  await thread.settled();
  await thread.command('/diff', 'b.txt');
  await until(async () => {
    await thread.command('/merge', '');
    return chat.privateTexts(users.alice).some((text) => text.includes('Merged into main'));
  });

  await run('/project set', { daily_budget: '1' }, 'Saved.');
  const paused = room.mention('one more', { channel });
  await paused.click(RAISE);
  await paused.shows('echo: one more');
  await paused.settled();
}

export async function errands(room: Room, client: Client): Promise<void> {
  await room.chat.command('/auth', { direct: true });
  await ended(client, 'auth');

  for await (const { scheduleId } of client.schedule.list()) {
    await client.schedule.getHandle(scheduleId).trigger();
  }
  await ended(client, 'cron');

  // The console starts this one too, but deletes its history at once.
  await client.workflow.execute('inspectHost', {
    workflowId: 'longthread:inspection:1',
    taskQueue: sharedQueue('longthread'),
    args: [{ host: HOST, wish: { kind: 'report' } }],
  });
}

export async function browserThreads(room: Room, client: Client): Promise<void> {
  const deleted = room.mention('forget this');
  await deleted.shows('echo: forget this');
  await deleted.settled();
  room.chat.deleteThread(deleted.id);
  await ended(client, 'thread');

  const files = [{ name: 'notes.txt', data: Buffer.from('some notes'), contentType: 'text/plain' }];
  const kept = room.mention('keep this', { files });
  await kept.shows('echo: keep this');
  await kept.settled();
}

/** Kills the program during one turn, while another waits for an answer that never comes. */
export async function crash(bridge: Bridge, whileDead: () => void): Promise<void> {
  const room = bridge.on('slack');
  await room.mention('!ask deploy').card();
  const thread = room.mention('!say half way\n!gate never');
  await thread.shows('half way');
  await thread.reacts('👀', thread.say('after the crash'));
  await bridge.longthread.stop('SIGKILL');
  whileDead();
  await bridge.longthread.start();
  await thread.shows('echo: after the crash');
  await thread.settled();
}

/** Needs a short `session_ttl_hours`. It is in the project, so it also gives up its worktree. */
export async function sleepingThread(room: Room, client: Client): Promise<void> {
  const thread = room.mention('good night', { channel: room.chat.channels.other });
  await thread.shows('echo: good night');
  await ended(client, 'thread', 'ContinuedAsNew');
  thread.mention('good morning');
  await thread.shows('echo: good morning');
  await thread.settled();
}
