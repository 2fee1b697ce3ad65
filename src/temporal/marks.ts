import { WorkflowNotFoundError } from '@temporalio/client';
import { ADVANCE_SIGNAL, CatchUpMark } from '../contracts/catch-up.ts';
import { catchUpWorkflowId, sharedQueue } from '../contracts/ids.ts';
import { throughOutage } from './outage.ts';
import type { TemporalAccess } from './threads.ts';

/** For each platform, the time up to which Temporal has all of its events. */
export class Marks {
  readonly #access: TemporalAccess;

  constructor(access: TemporalAccess) {
    this.#access = access;
  }

  /** A first start sets the mark to now, so that it answers no old mentions. */
  async load(platform: string): Promise<CatchUpMark> {
    const { client, bot } = this.#access;
    const handle = client.workflow.getHandle(catchUpWorkflowId(bot, platform));
    try {
      const { memo } = await throughOutage(this.#access, () => handle.describe());
      return CatchUpMark.parse(memo);
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      const first = { mark: Date.now(), answered: [] };
      await this.save(platform, first);
      return first;
    }
  }

  async save(platform: string, news: CatchUpMark): Promise<void> {
    const { client, bot } = this.#access;
    await throughOutage(this.#access, () =>
      client.workflow.signalWithStart('catchUp', {
        workflowId: catchUpWorkflowId(bot, platform),
        taskQueue: sharedQueue(bot),
        args: [news],
        signal: ADVANCE_SIGNAL,
        signalArgs: [news],
        memo: news,
        staticSummary: `How far the gateway has read on ${platform}`,
      }),
    );
  }
}
