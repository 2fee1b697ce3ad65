import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import type { Room, Thread } from '../support/conversation.ts';
import type { DiscordSimulator } from '../support/discord/simulator.ts';
import { found, until } from '../support/until.ts';
import { Folder } from '../workspaces/rig.ts';

interface Use {
  channel?: string;
  user?: string;
  values?: Record<string, string>;
}

/** Runs a command at channel level, waits for a private answer that holds `answer`, and returns it. */
export async function ask(room: Room, line: string, answer: string, use: Use = {}) {
  const { chat, users } = room;
  const { user = users.alice, channel = room.channel, values } = use;
  const before = chat.privateTexts(user).length;
  await chat.command(line, { user, channel, values });
  const news = () => chat.privateTexts(user).slice(before).join('\n');
  await until(() => expect(news()).toContain(answer), 60_000);
  return news();
}

export const set = (room: Room, values: Record<string, string>, answer = 'Saved.') =>
  ask(room, '/project set', answer, { values });

export const server = ({ chat }: Room) => (chat as DiscordSimulator).moderator;

/** The id of a channel in the category whose name holds `category`. */
export function channelIn(room: Room, category: string, name: string): Promise<string> {
  return found(() => {
    const { channels } = server(room);
    const parent = channels.find((c) => c.isCategory && c.name.toLowerCase().includes(category));
    return channels.find((c) => c.parent && c.parent === parent?.id && c.name === name)?.id;
  });
}

export const projectsRoot = ({ longthread }: Room) =>
  new Folder(join(realpathSync(longthread.home), 'longthread-projects'));

/** The folder in which the scripted agent began the thread's latest session. */
export function folderOf({ agent }: Room, thread: Thread) {
  const sessionId = thread.prompts().at(-1)?.sessionId;
  return agent.events('new').find((session) => session.sessionId === sessionId)?.cwd;
}

/** Shows that a message started nothing, by the answer to a later one. */
export async function expectIgnored(room: Room, ...threads: Thread[]) {
  await room.mention('are you there?').shows('echo: are you there?');
  for (const thread of threads) expect([thread.botTexts(), thread.reactions()]).toEqual([[], []]);
}
