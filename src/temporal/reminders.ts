import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';
import type { ThreadRef } from '../chat/places.ts';
import { sharedQueue } from '../contracts/ids.ts';
import { REMINDER_SLOTS, ReminderMemo, reminderWorkflowId } from '../contracts/reminder.ts';
import type { Reminder, ReminderOwner } from '../contracts/reminder.ts';
import { throughOutage } from './outage.ts';
import type { TemporalAccess } from './threads.ts';

/** In each slot. A catch-up goes back minutes, in which nobody sets and cancels this many. */
const REMEMBERED_COMMANDS = 50;

export interface ActiveReminder extends ReminderMemo {
  slot: number;
  runId: string;
}

interface Slot {
  slot: number;
  /** The slot's latest reminder, whether or not it has ended. */
  latest?: ActiveReminder;
  isTaken: boolean;
}

/** One person's reminders. None of this needs a worker. */
export class Reminders {
  readonly #access: TemporalAccess;
  readonly #owner: ReminderOwner;

  constructor(access: TemporalAccess, owner: ReminderOwner) {
    this.#access = access;
    this.#owner = owner;
  }

  /** `repeat`: the same command has set it before, though it may have ended since. */
  async add(reminder: Reminder, text: string, dm?: ThreadRef): Promise<'set' | 'repeat' | 'full'> {
    for (let isFirstTry = true; ; isFirstTry = false) {
      const slots = await this.#slots();
      if (slots.some(({ latest }) => latest?.eventIds.includes(reminder.eventId))) {
        // On a later try, our own start got through and only its response was lost.
        return isFirstTry ? 'repeat' : 'set';
      }
      const free = slots.find(({ isTaken }) => !isTaken);
      if (!free) return 'full';
      if (await this.#take(free, reminder, text, dm)) return 'set';
    }
  }

  /** Soonest first. */
  async active(): Promise<ActiveReminder[]> {
    return (await this.#slots())
      .flatMap(({ isTaken, latest }) => (isTaken && latest) || [])
      .toSorted((a, b) => a.dueAt - b.dueAt);
  }

  /** Returns false if that run has ended, or is not this person's. */
  async cancel(slot: number, runId: string): Promise<boolean> {
    const handle = this.#access.client.workflow.getHandle(this.#id(slot), runId);
    try {
      await throughOutage(this.#access, () => handle.terminate('Cancelled by its owner'));
      return true;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  /** Returns false if another command took the slot first. */
  async #take(
    { slot, latest }: Slot,
    reminder: Reminder,
    text: string,
    dm?: ThreadRef,
  ): Promise<boolean> {
    const { client, bot } = this.#access;
    const eventIds = [...(latest?.eventIds ?? []), reminder.eventId].slice(-REMEMBERED_COMMANDS);
    try {
      await throughOutage(this.#access, () =>
        client.workflow.start('reminder', {
          workflowId: this.#id(slot),
          taskQueue: sharedQueue(bot),
          args: dm ? [reminder, dm] : [reminder],
          memo: { text, dueAt: reminder.dueAt, eventIds } satisfies ReminderMemo,
        }),
      );
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    }
  }

  /** Each is described, because Temporal's lists lag behind. */
  #slots(): Promise<Slot[]> {
    return Promise.all(REMINDER_SLOTS.map((slot) => this.#describe(slot)));
  }

  async #describe(slot: number): Promise<Slot> {
    const handle = this.#access.client.workflow.getHandle(this.#id(slot));
    try {
      const { memo, runId, status } = await throughOutage(this.#access, () => handle.describe());
      const known = ReminderMemo.safeParse(memo).data;
      const latest = known && { ...known, slot, runId };
      return { slot, latest, isTaken: status.name === 'RUNNING' };
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return { slot, isTaken: false };
      throw error;
    }
  }

  #id(slot: number): string {
    return reminderWorkflowId(this.#access.bot, this.#owner, slot);
  }
}
