import type { ChatFormat } from '../chat/chat.ts';
import type { Block } from '../chat/post.ts';
import { clip } from '../reply/fit.ts';

interface Due {
  name: string;
  dueAt: number;
  text: string;
}

/** A heading and a quote for each entry, shortened so that all fit in about one message. */
export function dueList(format: ChatFormat, entries: Due[]): Block[] {
  // One share more than there are entries, for what stands above them.
  const share = format.capacity / (entries.length + 1);
  return entries.flatMap(({ name, dueAt, text }): Block[] => {
    const heading: Block = { kind: 'text', text: `${name} ${when(dueAt)}${text ? ':' : '.'}` };
    const fits = (start: string): boolean =>
      format.measure(heading) + format.measure({ kind: 'quote', text: start }) <= share;
    return text ? [heading, { kind: 'quote', text: clip(text, fits) }] : [heading];
  });
}

/** Such as "in 1h 30m (2030-01-31 09:00 UTC)". */
export function when(dueAt: number): string {
  const left = Math.round((dueAt - Date.now()) / 60_000);
  const parts = { d: Math.floor(left / 1440), h: Math.floor(left / 60) % 24, m: left % 60 };
  const span = Object.entries(parts).flatMap(([unit, count]) => (count > 0 ? count + unit : []));
  const time = new Date(dueAt).toISOString().slice(0, 16).replace('T', ' ');
  return `in ${span.join(' ') || 'a moment'} (${time} UTC)`;
}
