import { EVENT_TIMEOUT_S } from './plan.ts';
import type { Records, ThreadRecord } from './records.ts';
import { notesIn, turnsIn, wakingsIn, type Turn } from './turns.ts';

/** The reply of a woken turn begins with the same signs. */
const WAIT_CARD = /^(⏰|📡) (I |Waiting)/u;

/** Each wait that was accepted wakes its thread once, and each turn that a limit stopped goes on. */
export function* checkWaits(records: Records) {
  const { agentLog, threads, posts } = records;
  const turns = turnsIn(agentLog);
  const told = agentLog
    .filter(({ event, text }) => event === 'call' && text?.startsWith('result'))
    .map(({ input }) => input?.note ?? input?.description ?? '');
  // An agent can die before it hears that its wait was accepted.
  const carded = threads.flatMap(notesOnCards);
  const woken = turns.flatMap(({ notes }) => notes);
  for (const note of new Set([...told, ...carded, ...woken])) {
    const [cards, wakes] = [carded, woken].map((all) => all.filter((n) => n === note).length);
    if (wakes === 0) yield `never woken: ${note}`;
    else if (wakes !== 1) yield `woken twice: ${note}`;
    if (cards !== 1) yield `wrong cards: ${note} has ${cards}`;
  }

  for (const post of posts) yield* checkEvent(post, turns);

  for (const limit of agentLog.filter(({ event }) => event === 'limit')) {
    const cut = agentLog
      .slice(0, agentLog.indexOf(limit))
      .findLast(({ event, pid }) => event === 'prompt' && pid === limit.pid);
    const turn = turns.find(({ prompts }) => prompts.at(-1) === cut);
    if (turn) yield `left at a limit: ${turn.names.join('+')}`;
  }
}

function notesOnCards({ messages, bot }: ThreadRecord): string[] {
  const cards = messages.filter(({ author, text }) => author === bot && WAIT_CARD.test(text));
  return cards.flatMap(({ text }) => notesIn(text));
}

function* checkEvent({ note, status, at }: Records['posts'][number], turns: Turn[]) {
  const number = note.slice(1);
  const askedAt = turns.find(({ names }) => names.includes(`m${number}`))?.prompts[0]?.at ?? 0;
  const waking = turns
    .flatMap(({ prompts }) => wakingsIn(prompts[0]!))
    .find((text) => notesIn(text).includes(note));
  // A 410 can follow a POST whose answer was lost, so in time either answer means that it came.
  const wasInTime = at < askedAt + EVENT_TIMEOUT_S * 1000;
  if (status !== 202 && status !== 410) yield `event refused: ${note} got ${status}`;
  else if (wasInTime && waking && !waking.includes(`news-of-${number}`)) {
    yield `event lost: ${note} woke without its body`;
  }
}
