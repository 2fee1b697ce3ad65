import type { Logger } from 'pino';
import type { ChatEvent, ClickEvent, CommandEvent, MessageEvent } from '../chat/events.ts';
import type { ThreadRef } from '../chat/places.ts';
import type { Answer } from '../commands/command.ts';
import { threadKey } from '../contracts/ids.ts';

/** An event that has a sender, who can be answered and is named in the audit log. */
export type PersonEvent = MessageEvent | CommandEvent | ClickEvent;

export function placeOf(event: PersonEvent): ThreadRef {
  return event.kind === 'message' ? event.thread : event.place;
}

/** The fields by which the log's lines about an event are found. */
export function about({ id, thread }: ChatEvent): { event: string; thread: string | undefined } {
  return { event: id, thread: thread && threadKey(thread) };
}

/** Nothing waits for the answer to arrive. A bot gets none, because it might answer in turn. */
export function respond(event: PersonEvent, { file, replace, ...post }: Answer, log: Logger): void {
  if (event.sender.isBot) return;
  event.respond(post, { file, replace }).catch((error: unknown) => {
    log.warn({ err: error, ...about(event) }, 'Could not answer in chat');
  });
}

export function audit(event: PersonEvent, kind: string, message: string, log: Logger): void {
  const { sender } = event;
  const who = { user: sender.id, name: sender.name, channel: placeOf(event).channelId };
  log.info({ audit: kind, ...about(event), ...who }, message);
}

export function auditRefusal(event: PersonEvent, key: string, log: Logger): void {
  audit(event, 'refusal', `Refused. [${placeOf(event).platform}] ${key} would let this in.`, log);
}
