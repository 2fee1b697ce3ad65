import { pino } from 'pino';
import type { ChatEvent } from '../../../src/chat/events.ts';
import { fixed, type Block, type Post } from '../../../src/chat/post.ts';
import { slackSchema } from '../../../src/config/platforms.ts';
import { SlackChat } from '../../../src/gateways/slack/chat.ts';
import { threadRef } from '../../../src/gateways/slack/ids.ts';
import { SlackListener } from '../../../src/gateways/slack/listener.ts';
import { startSlack, type SlackOptions } from '../../support/slack/simulator.ts';
import { TEAM } from '../../support/slack/workspace.ts';
import { found } from '../../support/until.ts';

export const STOP = { id: 'stop:1', label: 'Stop' };

const blocksOf = (parts: (string | Block)[]): Block[] =>
  parts.map((part) => (typeof part === 'string' ? { kind: 'markdown', text: part } : part));
export const final = (...parts: (string | Block)[]) => fixed({ blocks: blocksOf(parts) });
export const live = (...parts: (string | Block)[]) =>
  fixed({ blocks: blocksOf(parts), buttons: [STOP], live: true } satisfies Post);

/** A simulated workspace, with the real Chat and Listener pointed at it. */
export async function slackRig(options: SlackOptions = {}, overrides: object = {}) {
  const slack = await startSlack(options);
  const logLines: string[] = [];
  const log = pino({ level: 'trace' }, { write: (line) => void logLines.push(line) });
  const settings = slackSchema.parse({
    ...slack.settings,
    allowed_channels: [slack.channels.main],
    ...overrides,
  });
  const listener = new SlackListener(settings, log);
  const events: ChatEvent[] = [];
  const inbox = {
    connections: 0,
    extra: new Set<string>(),
    extraChannels: (): ReadonlySet<string> => inbox.extra,
    store: () => Promise.resolve(),
    connected: () => (inbox.connections += 1),
    receive(event: ChatEvent) {
      events.push(event);
      return inbox.store();
    },
  };
  const newChat = () => new SlackChat(settings, log);
  const newThread = (text = 'hello', sayOptions = {}) => {
    const root = slack.say(text, sayOptions);
    const [channelId = ''] = root.thread.split(':');
    return { ...threadRef(channelId, root.id), starter: { id: root.author, teamId: TEAM } };
  };
  const thread = newThread();

  return {
    slack,
    log,
    logLines,
    listener,
    inbox,
    events,
    chat: newChat(),
    newChat,
    thread,
    newThread,
    bot: slack.mention(slack.users.bot),
    start: () => listener.start(inbox),
    event: (index: number): Promise<any> => found(() => events[index]),
    replies: ({ id } = thread) => slack.messages(id).slice(1),
    writes: () =>
      slack.calls.filter(({ method }) => method.startsWith('chat.')).map(({ method }) => method),
    async [Symbol.asyncDispose]() {
      await listener[Symbol.asyncDispose]();
      await slack[Symbol.asyncDispose]();
    },
  };
}
