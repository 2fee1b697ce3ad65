// A test's hand on the bot's own Temporal, to bring forward what would take a minute or more.
import { defaultPayloadConverter, type Payload } from '@temporalio/common';
import { pino } from 'pino';
import { ADVANCE_SIGNAL } from '../../src/contracts/catch-up.ts';
import { catchUpWorkflowId } from '../../src/contracts/ids.ts';
import { REMINDER_SLOTS, reminderWorkflowId } from '../../src/contracts/reminder.ts';
import type { Reminder } from '../../src/contracts/reminder.ts';
import { connectTemporal } from '../../src/temporal/connection.ts';
import type { Room } from '../support/conversation.ts';
import type { Longthread } from '../support/longthread.ts';
import { until } from '../support/until.ts';

export const SIGNED = { temporal: { signing_key: 'a key for these tests alone' } };

export function connect({ temporalAddress }: Longthread) {
  return connectTemporal({
    settings: { namespace: 'default' } as any,
    env: {},
    address: temporalAddress,
    key: SIGNED.temporal.signing_key,
    name: 'longthread',
    log: pino({ level: 'silent' }),
  });
}

/** Crowds out the record of typed commands, as a crash can lose it, so that a start reads them again. */
export async function forgetCommands({ longthread, chat }: Room): Promise<void> {
  await using temporal = await connect(longthread);
  const handle = temporal.client.workflow.getHandle(catchUpWorkflowId('longthread', chat.platform));
  const answered = Array.from({ length: 200 }, () => ({ id: 'other', at: Date.now() }));
  await handle.signal(ADVANCE_SIGNAL, { mark: 0, answered });
  await until(
    async () =>
      JSON.stringify((await handle.describe()).memo?.answered) === JSON.stringify(answered),
  );
}

/** Starts a person's reminder anew, due in `ms` but otherwise as it was. Returns when it was due. */
export async function hurry({ longthread, chat }: Room, userId: string, ms = 0): Promise<number> {
  await using temporal = await connect(longthread);
  const { workflow } = temporal.client;
  const owner = { platform: chat.platform, userId };
  const workflowId = reminderWorkflowId('longthread', owner, REMINDER_SLOTS[0]);
  const handle = workflow.getHandle(workflowId);
  const [{ memo }, { events }] = await Promise.all([handle.describe(), handle.fetchHistory()]);
  const [input, ...others] = events![0].workflowExecutionStartedEventAttributes!.input!.payloads!;
  const reminder = defaultPayloadConverter.fromPayload<Reminder>(input as Payload);
  await handle.terminate();
  const rest = others.map((other) => defaultPayloadConverter.fromPayload(other as Payload));
  const args = [{ ...reminder, dueAt: Date.now() + ms }, ...rest];
  await workflow.start('reminder', { workflowId, taskQueue: 'longthread', args, memo });
  return reminder.dueAt;
}
