import { setImmediate } from 'node:timers/promises';
import { ChatError, type PastMessage } from '../chat/chat.ts';
import { persist } from '../chat/persist.ts';
import type { ThreadRef } from '../chat/places.ts';
import { plain } from '../chat/post.ts';
import type { Answer, Call, Feature } from './command.ts';
import { EXPORT_OPTIONS, exportRange, MAX_MESSAGES, type Range } from './export-range.ts';

/** Discord takes answers for 15 minutes. https://discord.com/developers/docs/interactions/receiving-and-responding#followup-messages */
const PATIENCE_MS = 10 * 60_000;
const HEADING_BYTES = 1000;
/** A platform may hand over thousands at once, and other threads' replies must go on meanwhile. */
const MESSAGES_AT_A_STRETCH = 50;

const CUTS = {
  count: `Older ones are left out: an export holds at most ${MAX_MESSAGES}.`,
  size: 'Older ones are left out, to fit the upload limit.',
};

interface Reading {
  /** Newest first. */
  entries: string[];
  endedBy: 'range' | 'first-message' | keyof typeof CUTS;
}

export const EXPORT: Feature = {
  commands: [
    {
      name: 'export-thread',
      description: 'Get this thread as a text file: its last 100 messages, or as you choose.',
      options: EXPORT_OPTIONS,
      role: 'prompter',
      async run(call) {
        const thread = call.thread ?? (call.place.isDirect ? call.place : undefined);
        if (!thread) return plain('That works in a thread or a DM. Use it in the one to export.');
        const range = exportRange(call);
        if (typeof range === 'string') return plain(range);
        call.followUp(exportThread(call, thread, range));
        return plain('Reading the thread. The file follows.');
      },
    },
  ],
};

async function exportThread(call: Call, thread: ThreadRef, range: Range): Promise<Answer> {
  const patience = AbortSignal.any([call.temporal.closing, AbortSignal.timeout(PATIENCE_MS)]);
  try {
    return answer(thread, range, await persist(() => read(call, thread, range), patience));
  } catch (error) {
    if (!(error instanceof ChatError)) throw error;
    return plain(`I could not read this thread. ${error.message}`);
  }
}

async function read(call: Call, thread: ThreadRef, range: Range): Promise<Reading> {
  const { count, afterId, from = 0 } = range;
  const entries: string[] = [];
  let room = call.chat.format.uploadBytes - HEADING_BYTES;
  for await (const message of call.chat.history(thread)) {
    if (message.id === afterId || message.at < from) return { entries, endedBy: 'range' };
    // Where answers are not private, "Reading the thread" is in it by now.
    if (message.isOwn && message.at >= call.at) continue;
    if (entries.length === MAX_MESSAGES) return { entries, endedBy: 'count' };
    const text = call.mask.text(entry(message));
    room -= Buffer.byteLength(text);
    if (room < 0) return { entries, endedBy: 'size' };
    if (entries.push(text) === count) return { entries, endedBy: 'range' };
    if (entries.length % MESSAGES_AT_A_STRETCH === 0) await setImmediate();
  }
  return { entries, endedBy: 'first-message' };
}

function answer(thread: ThreadRef, { afterId }: Range, { entries, endedBy }: Reading): Answer {
  if (afterId !== undefined && endedBy === 'first-message') {
    return plain('No message in this thread has that ID. An export shows the ID of each.');
  }
  if (entries.length === 0) return plain('There are no messages in that range.');
  const cut = endedBy === 'count' || endedBy === 'size' ? ` ${CUTS[endedBy]}` : '';
  const summary = `${entries.length} message${entries.length === 1 ? '' : 's'}, oldest first.${cut}`;
  const heading = `Thread ${thread.id} on ${thread.platform}: ${summary}\n`;
  const data = Buffer.from(heading + entries.toReversed().join(''));
  return { ...plain(summary), file: { name: `thread-${thread.rootId}.txt`, data } };
}

/** All but its first line is indented, so that no text can pass for another person's message. */
function entry({ id, at, author, text, files }: PastMessage): string {
  const lines = [
    `[${new Date(at).toISOString()}] ${author.displayName} (${author.id}), message ${id}`,
    text,
    ...files.map(({ name, url }) => `Attachment: ${name} ${url}`),
  ];
  const body = lines.filter(Boolean).join('\n');
  return `\n${body.replaceAll(/\r\n|[\n\v\f\r\u0085\u2028\u2029]/g, '\n  ')}\n`;
}
