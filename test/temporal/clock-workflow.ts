import { condition, defineQuery, defineSignal, setHandler } from '@temporalio/workflow';

/** Notes the workflow's time at each signal, which is that of the task that brought it. */
export async function clock(times: number[]) {
  setHandler(defineSignal('tick'), () => void times.push(Date.now()));
  setHandler(defineQuery('times'), () => times);
  await condition(() => false);
}
