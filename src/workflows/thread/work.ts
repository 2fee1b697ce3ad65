import { condition } from '@temporalio/workflow';

/** The next thing to do, or undefined while nothing is owed. Finding it changes nothing. */
export type Work = (() => Promise<void>) | undefined;

/** Does one piece of work at a time, until the run is over. */
export async function workThrough(next: () => Work, isOver: () => boolean): Promise<void> {
  while (!isOver()) {
    await condition(() => isOver() || next() !== undefined);
    if (!isOver()) await next()?.();
  }
}
