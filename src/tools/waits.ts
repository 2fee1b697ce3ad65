import { hash, randomUUID } from 'node:crypto';
import { z } from 'zod';
import { parseDuration } from '../config/duration.ts';
import type { Mask } from '../config/mask.ts';
import { WAIT_ID_DIGITS } from '../contracts/event-proof.ts';
import { DAY_MS } from '../contracts/usage.ts';
import { WAIT_LIMITS, type Wait } from '../contracts/waits.ts';
import type { Desk } from '../turns/desk.ts';
import type { EventUrls } from './event-url.ts';
import type { ThreadLine } from './thread-line.ts';
import { Refusal, shown, type Tool } from './tool.ts';

const { shortestMs, longestMs, noteCharacters, eventBytes } = WAIT_LIMITS;
const RANGE = `from ${shortestMs / 1000}s to ${longestMs / DAY_MS}d`;
const DURATION = `a number and a unit (s, m, h or d), such as "90s", "20m" or "1h30m", ${RANGE}`;

interface Parts {
  line: ThreadLine;
  urls: EventUrls;
  mask: Mask;
}

const WakeMe = z.object({
  delay: z.string().describe(`How long from now: ${DURATION}.`),
  note: z
    .string()
    .describe(
      `What to do on waking, in at most ${noteCharacters} characters. ` +
        'You get it back then, and the people in the thread see it now.',
    ),
});

export function wakeMe({ line, mask }: Parts): Tool<typeof WakeMe> {
  return {
    name: 'wake_me',
    description:
      'Continue this conversation later. After the delay you get a new turn, with your history ' +
      'and your note. Use it whenever you would promise to check back (on CI, a deploy, a ' +
      'review), and in place of sleeping or polling for more than a minute: without it, nothing ' +
      'happens after your turn ends. It returns at once, so end your turn after calling it. It ' +
      'wakes you once; call it again then if you need to. Processes that you started may be gone ' +
      'by then. If what you wait for can send an HTTP request, prefer wait_for_event.',
    input: WakeMe,
    async run(input, desk) {
      const ms = lengthOf('delay', input.delay);
      const note = shown('note', input.note, noteCharacters, mask);
      const wait = await begin(line, desk, { kind: 'time', note, ms });
      return {
        text: `You will be woken in ${input.delay.trim()}. Say so briefly and end your turn. Do not sleep or poll.`,
        facts: { wait, ms },
      };
    },
  };
}

const WaitForEvent = z.object({
  description: z
    .string()
    .describe(
      `What you wait for and what to do then, in at most ${noteCharacters} characters. ` +
        'You get it back on waking, and the people in the thread see it now.',
    ),
  timeout: z.string().describe(`When to wake you if nothing has come: ${DURATION}.`),
});

export function waitForEvent({ line, urls, mask }: Parts): Tool<typeof WaitForEvent> {
  return {
    name: 'wait_for_event',
    description:
      'Continue this conversation when something happens elsewhere, such as the end of a CI run ' +
      'or a deploy. It returns a single-use URL at once. Hand that to whatever will report back, ' +
      'and end your turn. An HTTP POST to the URL gives you a new turn, with your history and the ' +
      'body of the request. If none comes, you are woken at the timeout. Whoever has the URL can ' +
      'wake you, so do not commit it. The same description and timeout give the same URL.',
    input: WaitForEvent,
    async run(input, desk) {
      const ms = lengthOf('timeout', input.timeout);
      const note = shown('description', input.description, noteCharacters, mask);
      const waitId = await begin(line, desk, { kind: 'event', note, ms });
      const lines = [
        `URL: ${urls.of({ thread: desk.thread, waitId })}`,
        `One POST to it wakes you with its body, which is any text of up to ${eventBytes} bytes: ` +
          'curl --fail --retry 10 --retry-connrefused --data-binary "tests passed" URL',
        urls.isLocal &&
          'It works only on this machine, until the operator sets [http] public_url. ' +
            'For anything that runs elsewhere, check back with wake_me.',
        'Hand it on, then end your turn. Do not sleep or poll.',
      ];
      return { text: lines.filter(Boolean).join('\n'), facts: { wait: waitId, ms } };
    },
  };
}

function lengthOf(name: string, text: string): number {
  const ms = parseDuration(text);
  if (ms !== undefined && ms >= shortestMs && ms <= longestMs) return ms;
  throw new Refusal(`The ${name} must be ${DURATION}.`);
}

/** Returns the id of the wait, once Temporal has it. */
async function begin(
  line: ThreadLine,
  { thread, turnId }: Desk,
  { kind, note, ms }: Pick<Wait, 'kind' | 'note'> & { ms: number },
): Promise<string> {
  // An agent that repeats the call, as it may after a crash, gets the same wait and the same URL.
  const id = hash('sha256', JSON.stringify([turnId, kind, note, ms])).slice(0, WAIT_ID_DIGITS);
  const at = Date.now();
  const wait = { id, kind, note, until: at + ms };
  const receipt = await line(thread, { kind: 'wait', turnId, wait, eventId: randomUUID(), at });
  if (!receipt) {
    throw new Refusal('The wait could not be stored. Call again, with the same arguments.');
  }
  if (receipt.kind === 'no-thread') throw new Refusal('This thread is gone. End your turn.');
  if (receipt.kind === 'applied' && receipt.text) throw new Refusal(receipt.text);
  return id;
}
