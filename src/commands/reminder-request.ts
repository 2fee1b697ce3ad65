// What a person asks of /remind: how it is read from a sentence, and the limits that it must keep.
import type { CommandOption } from '../chat/listener.ts';
import type { Mention } from '../chat/places.ts';
import { parseDuration } from '../config/duration.ts';
import { DAY_MS } from '../contracts/usage.ts';
import type { Call } from './command.ts';
import { typedOptions } from './typed-options.ts';

const MAX_TARGETS = 10;
const MAX_CHARACTERS = 1800;
const SHORTEST_MS = 60_000;
const LONGEST_MS = 30 * DAY_MS;

export const REMIND_OPTIONS: CommandOption[] = [
  { name: 'targets', description: `"me", or up to ${MAX_TARGETS} people and roles` },
  { name: 'message', description: `What to say, in up to ${MAX_CHARACTERS} characters` },
  { name: 'delay', description: 'From 1m to 30d, such as 45m, 1h30m or 2d' },
].map((option) => ({ ...option, type: 'text', required: true }));

const EXAMPLE = 'For example: /remind me check the build in 1h30m';
const UNIT = 'm(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?';
const DELAY = String.raw`(?:\d{1,9}(?:\.\d{1,9})? ?(?:${UNIT}) ?){1,4}`;
/** Where a sentence may have its delay, surest first: "3d printer check in 1h" is due in an hour. */
const DELAY_PLACES = [
  String.raw`^in (${DELAY})(?:[\s,:]|$)`,
  String.raw`(?:^|\s)in (${DELAY})[.!]?$`,
  String.raw`^(${DELAY})(?:[\s,:]|$)`,
  String.raw`\s(${DELAY})$`,
].map((source) => new RegExp(source, 'i'));
const WHOLE_DELAY = new RegExp(`^(?:in )?(${DELAY})$`, 'i');
const EVERYONE = /^@?(?:everyone|here|channel)$/i;

export interface ReminderRequest {
  targets: Mention[];
  text: string;
  delayMs: number;
}

/** Reads "@bob @team check the build in 1h30m". The delay may also come before the message. */
export function parseReminder(text: string, mentions: Mention[]): Record<string, string> {
  if (/^(?:targets|message|delay)[:=]/i.test(text)) return typedOptions(text, REMIND_OPTIONS);
  const target = [String.raw`me(?![^\s,:])`, String.raw`@(?:everyone|here|channel)\b`]
    .concat(mentions.map((mention) => RegExp.escape(written(mention))))
    .join('|');
  const [, opening, targets = '', rest = ''] =
    new RegExp(
      String.raw`^(?:(?:in )?(${DELAY})\s+)?((?:(?:and )?(?:${target})[\s,:]*)*)(.*)`,
      'is',
    ).exec(text) ?? [];
  if (opening) return { targets, message: rest, delay: opening.trim() };
  const place = DELAY_PLACES.find((pattern) => pattern.test(rest));
  const delay = place?.exec(rest)?.[1]?.trim() ?? '';
  return { targets, message: (place ? rest.replace(place, '') : rest).trim(), delay };
}

/** The request or, as a string, what is wrong with it. */
export function reminderRequest(
  call: Pick<Call, 'input' | 'mentions' | 'sender'>,
): ReminderRequest | string {
  const { input, mentions, sender } = call;
  if (sender.isBot) return 'Only people can set reminders.';

  const targets = targetsOf(call);
  if (targets.length === 0) {
    return `Say whom to remind: "me", people or roles, but not everyone. ${EXAMPLE}`;
  }
  if (targets.length > MAX_TARGETS) {
    return `A reminder has at most ${MAX_TARGETS} targets, and that has ${targets.length}. A role counts as one.`;
  }

  const delayMs = delayOf(input.delay ?? '');
  if (delayMs === undefined || delayMs < SHORTEST_MS || delayMs > LONGEST_MS) {
    return `Give a delay from 1m to 30d, in m, h and d. ${EXAMPLE}`;
  }

  const text = mentions
    .reduce((all, one) => all.replaceAll(written(one), () => `@${one.name}`), input.message ?? '')
    .trim();
  const { length } = Array.from(text);
  if (length === 0) return `Say what the reminder is about. ${EXAMPLE}`;
  if (length > MAX_CHARACTERS) {
    return `A reminder has at most ${MAX_CHARACTERS} characters, and that has ${length}. Please shorten it.`;
  }
  return { targets, text, delayMs };
}

export function senderMention({ sender }: Pick<Call, 'sender'>): Mention {
  return { kind: 'user', id: sender.id, name: sender.displayName };
}

/** Someone who is mentioned only in the message is no target. */
function targetsOf(call: Pick<Call, 'input' | 'mentions' | 'sender'>): Mention[] {
  const typed = call.input.targets ?? '';
  const named = call.mentions.filter(({ id }) => typed.includes(`(${id})`));
  const words = named.reduce((rest, mention) => rest.replaceAll(written(mention), ' '), typed);
  const all = /(?:^|[\s,])me\b/i.test(words) ? [senderMention(call), ...named] : named;
  // On Discord, everyone is also a role, which can be mentioned by its id.
  const allowed = all.filter(({ kind, name }) => kind === 'user' || !EVERYONE.test(name));
  return [...new Map(allowed.map((mention) => [mention.id, mention])).values()];
}

function delayOf(typed: string): number | undefined {
  const delay = WHOLE_DELAY.exec(typed.trim().replaceAll(/\s+/g, ' '))?.[1];
  return delay === undefined ? undefined : parseDuration(delay.replaceAll(/(?<=[a-z])[a-z]/gi, ''));
}

function written({ name, id }: Mention): string {
  return `@${name} (${id})`;
}
