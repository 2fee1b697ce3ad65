import type { Kill, Records } from './records.ts';
import { namesIn, openPrompts, turnsIn } from './turns.ts';

/** Counts equal names: "2 a, 1 b". */
export function tally(names: string[]): string {
  const groups = Map.groupBy(names.toSorted(), (name) => name);
  return [...groups].map(([name, { length }]) => `${length} ${name}`).join(', ');
}

export function figures(records: Records): string[] {
  const { threads, kills, clicks, agentLog } = records;
  const messages = threads.flatMap(({ platform, bot, messages }) =>
    messages.filter(({ author }) => author !== bot).map(() => platform),
  );
  const turns = turnsIn(agentLog);
  const continued = turns.filter(({ prompts }) => prompts.length > 1);
  const cards = new Set(clicks.map(({ command }) => command));
  const waits = agentLog.flatMap(({ event, input, text }) => {
    if (event === 'limit') return 'at a limit';
    if (event !== 'call') return [];
    return text?.startsWith('refused') ? 'refused' : `for ${input?.note ? 'a time' : 'an event'}`;
  });
  const workerKills = kills.filter(({ victim }) => victim === 'worker');
  const recovered = workerKills.flatMap((kill) => recoveries(kill, records));
  const undisturbed = recovered.filter(({ disturbed }) => !disturbed);
  return [
    `Messages: ${messages.length} (${tally(messages)}) in ${threads.length} threads`,
    `Turns: ${turns.length}, of which ${continued.length} were continued`,
    `Approvals: ${cards.size}, with ${clicks.length} clicks`,
    `Waits: ${tally(waits)}`,
    `Kills: ${kills.length} (${tally(kills.map(({ victim, signal }) => `${victim} ${signal}`))})`,
    `Recovery, from a worker's "Ready." to the agent's next words in the chat: ${spread(recovered)}`,
    `  with no other outage of Temporal or a worker meanwhile: ${spread(undisturbed)}`,
  ];
}

/** The times include the agent's start. A turn that waits for a person or a limit is left out. */
function recoveries(kill: Kill, { agentLog, threads, kills }: Records) {
  const { readyAt, at } = kill;
  const open = openPrompts(agentLog, at);
  return kill.busy.flatMap((pid) => {
    const cut = open.get(pid)!;
    const turn = turnsIn(agentLog).find(({ prompts }) => prompts.slice(0, -1).includes(cut));
    if (!turn || !readyAt || /!ask|!limit/.test(turn.prompts[0]?.text ?? '')) return [];
    const thread = threads.find(({ messages }) =>
      messages.some(({ text }) => namesIn(text).includes(turn.names[0]!)),
    );
    const resumed = turn.prompts[turn.prompts.indexOf(cut) + 1]!;
    const shownAt = thread?.continuedAt.find((time) => time >= resumed.at);
    if (!shownAt) return [];
    const disturbed = kills
      .filter((other) => other !== kill && ['worker', 'temporal'].includes(other.victim))
      .some((other) => other.at < shownAt && (other.readyAt ?? Infinity) > readyAt);
    return [{ ms: shownAt - readyAt, disturbed }];
  });
}

function spread(samples: { ms: number }[]): string {
  const times = samples.map(({ ms }) => ms).toSorted((a, b) => a - b);
  if (times.length === 0) return 'none';
  const median = (times[(times.length - 1) >> 1]! + times[times.length >> 1]!) / 2;
  return `median ${Math.round(median)} ms, max ${times.at(-1)} ms, of ${times.length}`;
}
