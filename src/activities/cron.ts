import { cancelled, sleep } from '@temporalio/activity';
import type { Block } from '../chat/post.ts';
import { titleFrom } from '../chat/shorten.ts';
import type { CronActivities } from '../contracts/cron.ts';
import { threadKey } from '../contracts/ids.ts';
import { clip } from '../reply/fit.ts';
import { Projects } from '../temporal/projects.ts';
import { keepAlive } from './heartbeat.ts';
import type { ActivityParts } from './parts.ts';

/** No platform has an id of this shape, so it names nobody and pings nobody. */
const SENDER_ID = 'longthread:cron';
/** Runs are at least a minute apart, so the end of one need not be known sooner. */
const POLL_MS = 2_000;

export function cronActivities(parts: ActivityParts): CronActivities {
  const { chats, threads, temporal, mask, log } = parts;
  return {
    async draftCronPost({ platform, channelId, threadId, senderName, text }) {
      const chat = chats(platform);
      const { format } = chat;
      const head: Block = { kind: 'text', text: `🕐 Scheduled prompt from ${senderName}:` };
      const fits = (start: string): boolean =>
        format.measure(head) + format.measure({ kind: 'quote', text: start }) <= format.capacity;
      return {
        place: threadId ? chat.threadUnder(channelId, threadId) : chat.channel(channelId),
        post: { blocks: [head, { kind: 'quote', text: clip(mask.text(text), fits) }] },
      };
    },

    async promptForCron(job, { eventId, at, messageId }) {
      using _ = keepAlive();
      const { channelId, threadId, senderName, text } = job;
      // The channel may have become a project's since the Schedule was made.
      const projects = new Projects(temporal, job.platform);
      await projects.refresh();
      const rules = projects.rulesAt(channelId, job.rules);
      const thread = chats(job.platform).threadUnder(channelId, threadId ?? messageId);
      const opened = threadId !== undefined;
      // A thread that needs no channel to name it is a channel itself, and holds its own messages.
      const holder = opened && thread.id === thread.rootId ? thread.id : channelId;
      const title = titleFrom(mask.text(text));
      // It speaks for whoever wrote the settings, so the rules that hold bots back do not apply.
      const sender = { id: SENDER_ID, name: senderName, displayName: senderName, isBot: false };
      const prompt = { message: { channelId: holder, id: messageId }, at, sender, text };
      const delivery = threads.start(
        { version: 1, thread, title, rules, opened, needsRecap: opened, floor: at - 1 },
        { kind: 'prompt', eventId, at, prompt, mentioned: true, onlyIfSoleBot: false, rules },
      );
      await Promise.race([delivery, cancelled()]);
      const who = { user: sender.id, name: senderName, channel: channelId };
      log.info({ audit: 'prompt', event: eventId, ...who, thread: threadKey(thread) }, 'Prompt');
      return thread;
    },

    async awaitTurn(thread) {
      using _ = keepAlive();
      const next = async (): ReturnType<typeof threads.status> => {
        await sleep(POLL_MS);
        return threads.status(thread);
      };
      let status = await next();
      while (status?.waiting) status = await next();
      // With nothing waiting, the prompt is in this turn or is done. Later turns are other people's.
      const turnId = status?.turnId;
      while (turnId && status?.turnId === turnId) status = await next();
    },
  };
}
