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
  async load(platform: string): Promise<number> {
    const { client, bot } = this.#access;
    const handle = client.workflow.getHandle(catchUpWorkflowId(bot, platform));
    try {
      const { memo } = await throughOutage(this.#access, () => handle.describe());
      return CatchUpMark.parse(memo).mark;
    } catch (error) {
      if (!(error instanceof WorkflowNotFoundError)) throw error;
      const mark = Date.now();
      await this.save(platform, mark);
      return mark;
    }
  }

  async save(platform: string, mark: number): Promise<void> {
    const { client, bot } = this.#access;
    await throughOutage(this.#access, () =>
      client.workflow.signalWithStart('catchUp', {
        workflowId: catchUpWorkflowId(bot, platform),
        taskQueue: sharedQueue(bot),
        args: [{ mark }],
        signal: ADVANCE_SIGNAL,
        signalArgs: [{ mark }],
        memo: { mark },
        staticSummary: `How far the gateway has read on ${platform}`,
      }),
    );
  }
}
