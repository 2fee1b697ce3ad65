import {
  condition,
  continueAsNew,
  defineSignal,
  setHandler,
  upsertMemo,
  workflowInfo,
} from '@temporalio/workflow';
import { ADVANCE_SIGNAL, CatchUpMark } from '../contracts/catch-up.ts';

const MAX_ANSWERED = 200;

/** Keeps a gateway's mark in its memo, which can be read while no worker runs. */
export async function catchUp(saved: CatchUpMark): Promise<void> {
  let { mark, answered } = CatchUpMark.parse(saved);
  setHandler(defineSignal<[unknown]>(ADVANCE_SIGNAL), (payload) => {
    const news = CatchUpMark.safeParse(payload).data;
    if (!news) return;
    mark = Math.max(mark, news.mark);
    answered = [...answered, ...news.answered].filter(({ at }) => at >= mark).slice(-MAX_ANSWERED);
    upsertMemo({ mark, answered });
  });
  await condition(() => workflowInfo().continueAsNewSuggested);
  await continueAsNew<typeof catchUp>({ mark, answered });
}
