import { ChatError } from '../chat/chat.ts';
import type { ThreadRef } from '../chat/places.ts';
import { plain, type Block } from '../chat/post.ts';
import { buttonId } from '../contracts/buttons.ts';
import { REMINDER_SLOTS } from '../contracts/reminder.ts';
import { Reminders } from '../temporal/reminders.ts';
import type { Answer, Call, Feature } from './command.ts';
import { dueList, when } from './due-list.ts';
import { reminderPosts } from './reminder-posts.ts';
import {
  parseReminder,
  REMIND_OPTIONS,
  reminderRequest,
  senderMention,
} from './reminder-request.ts';

export const REMINDERS: Feature = {
  commands: [
    {
      name: 'remind',
      description: 'Remind people or roles here, after a delay such as 1h30m.',
      options: REMIND_OPTIONS,
      role: 'prompter',
      parse: parseReminder,
      run: remind,
    },
    {
      name: 'reminders',
      description: 'List your reminders, and cancel them.',
      role: 'prompter',
      run: (call) => list(call),
    },
  ],
  buttons: {
    unremind: ([slot, runId = '']) => ({
      role: 'prompter',
      run: (call) => cancel(call, Number(slot), runId),
    }),
  },
};

async function remind(call: Call): Promise<Answer | undefined> {
  const request = reminderRequest(call);
  if (typeof request === 'string') return plain(request);

  const { eventId, place, chat } = call;
  const { targets } = request;
  const text = call.mask.text(request.text);
  // From when it was asked for, which may have been while the bot was down.
  const dueAt = call.at + request.delayMs;
  const posts = reminderPosts(chat.format, { from: senderMention(call), targets, text });
  const dm = place.isDirect ? undefined : await dmOf(call);
  switch (await remindersOf(call).add({ eventId, place, dueAt, posts }, text, dm)) {
    case 'set': {
      const names = new Intl.ListFormat('en').format(targets.map(({ name }) => name));
      return plain(`⏰ I will remind ${names} ${when(dueAt)}. /reminders can cancel it.`);
    }
    case 'full':
      return plain(
        `You already have ${REMINDER_SLOTS.length} reminders, which is the limit. Cancel one with /reminders, and send this again.`,
      );
    case 'repeat':
      return undefined;
  }
}

/** Where a reminder goes if its place is gone. Not the channel, as the thread may have been private. */
async function dmOf({ chat, sender, log }: Call): Promise<ThreadRef | undefined> {
  try {
    return await chat.direct(sender.id);
  } catch (error) {
    if (!(error instanceof ChatError)) throw error;
    log.warn({ err: error }, 'A reminder has no DM to fall back on');
    return undefined;
  }
}

async function list(call: Call, news: Block[] = []): Promise<Answer> {
  const active = await remindersOf(call).active();
  if (active.length === 0) {
    return { blocks: [...news, { kind: 'text', text: 'You have no reminders. Use /remind.' }] };
  }
  const entries = dueList(
    call.chat.format,
    active.map(({ dueAt, text }, index) => ({ name: `Reminder ${index + 1},`, dueAt, text })),
  );
  const buttons = active.map(({ slot, runId }, index) => ({
    id: buttonId('unremind', String(slot), runId),
    label: `Cancel ${index + 1}`,
  }));
  return { blocks: [...news, ...entries], buttons };
}

async function cancel(call: Call, slot: number, runId: string): Promise<Answer> {
  if (!(await remindersOf(call).cancel(slot, runId))) {
    return plain('That reminder has ended, or is not yours. /reminders lists your own.');
  }
  return { ...(await list(call, plain('Reminder cancelled.').blocks)), replace: true };
}

/** Only ever the sender's own, so nobody can list or cancel another's. */
function remindersOf({ temporal, platform, sender }: Call): Reminders {
  return new Reminders(temporal, { platform, userId: sender.id });
}
