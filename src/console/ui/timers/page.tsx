import type { VNode } from 'preact';
import type { ReminderRow, ScheduleRow, TimersView, WaitingThreads } from '../../api/wire.ts';
import { moment } from '../design/format.ts';
import { Frame, Result } from '../design/frame.tsx';
import { Empty, Problem } from '../design/states.tsx';
import { Table, type Column } from '../design/table.tsx';
import { useActions, useLive, type Actions } from '../live.ts';
import { Waits } from '../threads/waits.tsx';

export function TimersPage(): VNode {
  const live = useLive<TimersView>('timers', 3_000);
  const waiting = useLive<WaitingThreads>('threads/waiting', 3_000);
  const actions = useActions(() => {
    live.refresh();
    waiting.refresh();
  });
  return (
    <Frame title="Timers" live={live}>
      {({ reminders, hasMoreReminders, schedules }) => (
        <>
          <Result of={actions} />
          <section>
            <h2>Agents that wait</h2>
            <Problem>{waiting.problem}</Problem>
            {waiting.data && <WaitingAgents {...waiting.data} actions={actions} />}
          </section>
          <section>
            <h2>Reminders</h2>
            {reminders.length === 0 ? (
              <Empty icon="bell" title="No reminder is set">
                Set one in a chat with <code>/remind</code>.
              </Empty>
            ) : (
              <Table
                label="Reminders"
                columns={reminderColumns(actions)}
                rows={reminders}
                keyOf={({ runId }) => runId}
              />
            )}
            {hasMoreReminders && (
              <p class="muted small">These are the {reminders.length} that were set last.</p>
            )}
          </section>
          <section>
            <h2>Schedules</h2>
            {schedules.length === 0 ? (
              <Empty icon="ring" title="Nothing is scheduled">
                To prompt the agent on a schedule, add <code>[[cron.jobs]]</code> to the settings.
              </Empty>
            ) : (
              <Table
                label="Schedules"
                columns={scheduleColumns(actions)}
                rows={schedules}
                keyOf={({ id }) => id}
              />
            )}
          </section>
        </>
      )}
    </Frame>
  );
}

function WaitingAgents({
  rows,
  isComplete,
  actions,
}: WaitingThreads & { actions: Actions }): VNode {
  if (rows.length === 0 && isComplete) {
    return (
      <Empty icon="chip" title="No agent is waiting">
        Ask one to check something again later, or to wait for your CI.
      </Empty>
    );
  }
  return (
    <>
      <Waits threads={rows} named actions={actions} />
      {!isComplete && (
        <p class="muted small">There may be more. Each thread’s page has all of its own.</p>
      )}
    </>
  );
}

function reminderColumns({ send }: Actions): Column<ReminderRow>[] {
  const cancel = (reminder: ReminderRow): void => {
    if (confirm('Cancel this reminder? Its owner is not told.')) send('timers/cancel', reminder);
  };
  return [
    { name: 'Reminder', cell: ({ text }) => text },
    { name: 'Due', cell: ({ dueAt }) => moment(dueAt) },
    { name: 'Set by', cell: ({ platform, userId }) => `${platform} ${userId}` },
    {
      name: 'Actions',
      kind: 'actions',
      cell: (reminder) => (
        <button class="button danger" onClick={() => cancel(reminder)}>
          Cancel
        </button>
      ),
    },
  ];
}

function scheduleColumns({ send }: Actions): Column<ScheduleRow>[] {
  const button = (label: string, id: string, kind: string): VNode => (
    <button class="button" onClick={() => send('timers/schedule', { id, kind })}>
      {label}
    </button>
  );
  return [
    {
      name: 'Prompt',
      cell: ({ text, place }) => (
        <>
          {text}
          <p class="muted small">{place}</p>
        </>
      ),
    },
    { name: 'When', cell: ({ when }) => when && <code>{when}</code> },
    {
      name: 'Next',
      cell: ({ isPaused, nextAt }) =>
        isPaused ? <span class="badge warning">Paused</span> : nextAt && moment(nextAt),
    },
    {
      name: 'Last',
      cell: ({ isRunning, lastAt }) =>
        isRunning ? <span class="badge accent">Running</span> : lastAt && moment(lastAt),
    },
    {
      name: 'Actions',
      kind: 'actions',
      cell: ({ id, isPaused }) => (
        <>
          {isPaused ? button('Resume', id, 'resume') : button('Pause', id, 'pause')}
          {button('Run now', id, 'run')}
        </>
      ),
    },
  ];
}
