import type { Banner } from '../chat/post.ts';
import { colourOf } from '../config/colours.ts';
import type { Settings } from '../config/settings.ts';
import type { Progress, TurnOrder } from '../contracts/turn.ts';
import { costInWords } from '../contracts/usage.ts';
import type { Ending } from '../reply/updates.ts';

const STATUS: Record<Ending['kind'], string> = {
  finished: 'done',
  refused: 'refused',
  'token-limit': 'cut short',
  'request-limit': 'cut short',
  stopped: 'stopped',
  failed: 'failed',
  limited: 'usage limit',
};

/** Who speaks in a project's thread. Other threads have no banner. */
export function speakerOf(
  { project, agent: name }: TurnOrder,
  { agents }: Settings,
): Omit<Banner, 'facts'> | undefined {
  const preset = agents[name]?.preset;
  return project && { agent: preset?.label ?? name, colour: colourOf({ name, preset }) };
}

export function bannerFacts(
  { startedAt }: TurnOrder,
  { facts, spend }: Progress,
  ending: Ending | undefined,
): string[] {
  const seconds = Math.max(Math.round((Date.now() - startedAt) / 1000), 0);
  const time = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
  const cost = spend && (ending ?? spend.cost !== undefined) && costInWords(spend);
  return [ending ? STATUS[ending.kind] : 'working', facts?.model, time, cost].flatMap(
    (fact) => fact || [],
  );
}
