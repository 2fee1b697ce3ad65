import { WorkflowNotFoundError, type Client } from '@temporalio/client';
import type { Payload } from '@temporalio/common';
import { z } from 'zod';
import { shorten } from '../../chat/shorten.ts';
import { Question, TurnOrder } from '../../contracts/turn.ts';
import { failedWith } from '../../temporal/grpc.ts';
import type { TurnRow } from './wire.ts';

type Events = NonNullable<
  Awaited<ReturnType<ReturnType<Client['workflow']['getHandle']>['fetchHistory']>>['events']
>;

const MOST = { turns: 30, runs: 4, promptCharacters: 2_000 };

const Report = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('asking'), questions: Question.array() }),
  z.object({ kind: z.literal('ended'), ending: z.string() }),
]);

/** A thread's latest turns, newest first, from its orders and reports. It needs no worker. */
export async function readTurns(client: Client, workflowId: string): Promise<TurnRow[]> {
  const turns = new Map<string, TurnRow>();
  let runId: string | undefined;
  for (let runs = 0; runs < MOST.runs && turns.size < MOST.turns; runs++) {
    const events = await eventsOf(client, workflowId, runId);
    for (const turn of await turnsIn(events, client, workflowId)) {
      if (!turns.has(turn.id)) turns.set(turn.id, turn);
    }
    runId =
      events[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId || undefined;
    if (!runId) break;
  }
  return [...turns.values()].slice(0, MOST.turns);
}

/** Empty for a run that is past the namespace's retention. */
async function eventsOf(client: Client, workflowId: string, runId?: string): Promise<Events> {
  try {
    return (await client.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  } catch (error) {
    if (failedWith(error, 'NOT_FOUND') || error instanceof WorkflowNotFoundError) return [];
    throw error;
  }
}

async function turnsIn(events: Events, client: Client, workflowId: string): Promise<TurnRow[]> {
  const { namespace, loadedDataConverter: converter } = client.options;
  const decode = async (activityId: string, encoded?: Payload[] | null): Promise<unknown> => {
    const context = {
      type: 'activity',
      namespace,
      workflowId,
      activityId,
      isLocal: false,
    } as const;
    let payloads = encoded ?? [];
    for (const codec of converter.payloadCodecs) payloads = await codec.decode(payloads, context);
    return payloads[0] && converter.payloadConverter.fromPayload(payloads[0]);
  };

  const turns = new Map<string, TurnRow>();
  /** By the id of the event that scheduled each. */
  const orders = new Map<string, { activityId: string; turn: TurnRow }>();
  for (const event of events) {
    const scheduled = event.activityTaskScheduledEventAttributes;
    if (scheduled?.activityType?.name?.startsWith('runTurn')) {
      const activityId = scheduled.activityId ?? '';
      const order = TurnOrder.safeParse(await decode(activityId, scheduled.input?.payloads)).data;
      if (!order) continue;
      const turn = turns.getOrInsertComputed(order.id, () => rowOf(order));
      turn.stoppedBy = order.stoppedBy;
      setQuestions(turn, order.questions);
      orders.set(String(event.eventId), { activityId, turn });
    }
    const completed = event.activityTaskCompletedEventAttributes;
    const sent = completed && orders.get(String(completed.scheduledEventId));
    if (!sent) continue;
    const report = Report.safeParse(await decode(sent.activityId, completed.result?.payloads)).data;
    if (report?.kind === 'asking' && !sent.turn.stoppedBy) {
      setQuestions(sent.turn, report.questions);
    } else if (report?.kind === 'ended') {
      sent.turn.end = { at: Number(event.eventTime?.seconds) * 1000, ending: report.ending };
      setQuestions(sent.turn, []);
    }
  }
  return [...turns.values()].reverse();
}

function rowOf({ id, agent, startedAt, prompts }: TurnOrder): TurnRow {
  const said = prompts.map(({ sender, text, woken }) => ({
    sender: sender.displayName,
    text,
    woken,
  }));
  return { id, agent, startedAt, prompts: said, questions: [] };
}

/** Cuts long prompts short. Mask them first, as no mask knows a part of a secret. */
export function abridged(turn: TurnRow): TurnRow {
  const excerpt = (text: string): string => shorten(text, MOST.promptCharacters);
  const prompts = turn.prompts.map(({ sender, text, woken }) => ({
    sender,
    text: excerpt(text),
    woken: woken?.cause === 'event' ? { ...woken, body: excerpt(woken.body) } : woken,
  }));
  return { ...turn, prompts };
}

/** Answered questions stay on record. An open one that is left out was withdrawn. */
function setQuestions(turn: TurnRow, now: Question[]): void {
  const answered = turn.questions.filter(({ answer }) => answer);
  turn.questions = [...answered, ...now.filter(({ id }) => !answered.some((q) => q.id === id))];
}
