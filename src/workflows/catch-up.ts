import {
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { ADVANCE_SIGNAL, CatchUpMark } from '../contracts/catch-up.ts';

/** Keeps a gateway's mark in its memo, which can be read while no worker runs. */
export async function catchUp(saved: CatchUpMark): Promise<void> {
  let { mark } = CatchUpMark.parse(saved);
  setHandler(defineSignal<[unknown]>(ADVANCE_SIGNAL), (payload) => {
    mark = Math.max(mark, CatchUpMark.safeParse(payload).data?.mark ?? 0);
    upsertMemo({ mark });
  });
  await condition(() => workflowInfo().continueAsNewSuggested);
  await continueAsNew<typeof catchUp>({ mark });
}
