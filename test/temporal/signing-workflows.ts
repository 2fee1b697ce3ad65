import * as workflow from '@temporalio/workflow';
import { z } from 'zod';

const options = { startToCloseTimeout: '1m', retry: { maximumAttempts: 2, initialInterval: 1 } };
const remote = workflow.proxyActivities({ ...options, summary: 'An activity' });
const local = workflow.proxyLocalActivities(options);
const Note = z.object({ note: z.string() });

/** Lists what its signals carried, and continues as new when told to. */
export async function listen(heard: string[]) {
  workflow.setHandler(workflow.defineQuery('heard'), () => heard);
  workflow.setHandler(workflow.defineSignal('note'), (payload) => {
    heard.push(Note.safeParse(payload).data?.note ?? `unusable ${typeof payload}`);
    workflow.upsertMemo({ count: heard.length });
  });
  await remote.echo({ note: 'from the agent' });
  await workflow.condition(() => heard.at(-1) === 'continue');
  await workflow.continueAsNew([...heard, 'continued']);
}

export async function run({ activity, input, isLocal, taskQueue }) {
  const activities = taskQueue ? workflow.proxyActivities({ ...options, taskQueue }) : remote;
  return { result: await (isLocal ? local : activities)[activity](...input) };
}

export async function needsNoInput() {
  await remote.echo('ran');
}
