import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { LogLine } from '../../../contracts/hosts.ts';
import type { ThreadDetail } from '../../api/wire.ts';
import { Frame, Jump, Result } from '../design/frame.tsx';
import { Problem } from '../design/states.tsx';
import { useActions, useLive, type Live } from '../live.ts';
import { FACTS } from './columns.tsx';
import { Turn } from './turn.tsx';
import { Waits } from './waits.tsx';

const RESET =
  'Reset this thread? Its turn stops, its waits and waiting messages are dropped, and the agent starts afresh.';

export function ThreadView({ path }: { path: string }): VNode {
  const live = useLive<ThreadDetail>(path, 2_000);
  const chat = useLive<{ link?: string }>(`${path}/link`);
  const log = useLog(path, live.data);
  const actions = useActions(live.refresh);
  const send = (wish: object): void => actions.send(path, wish);

  const latest = live.data?.turns[0];
  // A turn that failed inside longthread has no report of its end.
  const isActive = live.data?.state === 'working' || live.data?.state === 'asking';
  const running = isActive && !latest?.end ? latest : undefined;
  const tools = live.data && (
    <>
      {chat.data?.link && <Jump to={chat.data.link}>Open the chat</Jump>}
      {live.data.temporalLink && <Jump to={live.data.temporalLink}>Open in Temporal</Jump>}
      {running && (
        <button class="button" onClick={() => send({ kind: 'cancel', turnId: running.id })}>
          Stop
        </button>
      )}
      <button class="button danger" onClick={() => confirm(RESET) && send({ kind: 'reset' })}>
        Reset
      </button>
    </>
  );
  const lead = <a href="#/threads">← All threads</a>;
  return (
    <Frame title={live.data?.title || 'Thread'} live={live} lead={lead} tools={tools}>
      {(thread) => (
        <>
          <Result of={actions} />
          <Problem>{chat.problem && `There is no link to the chat. ${chat.problem}`}</Problem>
          <dl class="facts card">
            {FACTS.map(({ name, cell }) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{cell(thread) ?? '–'}</dd>
              </div>
            ))}
          </dl>
          {thread.waits.length > 0 && (
            <section>
              <h2>Waits</h2>
              <Waits threads={[thread]} actions={actions} />
            </section>
          )}
          <section aria-label="Turns">
            <h2>Turns</h2>
            {thread.state === 'asking' && !running && (
              <p class="muted">
                This thread waits for an answer in the chat, about a late message or its budget.
              </p>
            )}
            {thread.turns.map((turn) => (
              <Turn
                key={turn.id}
                turn={turn}
                isRunning={turn === running}
                log={log.data ?? []}
                send={send}
              />
            ))}
            {thread.turns.length === 0 && (
              <p class="muted">
                Temporal holds no recent turn of this thread. The chat has them all.
              </p>
            )}
          </section>
          <Log {...log} />
        </>
      )}
    </Frame>
  );
}

/** Each reading is a workflow, so the log is read again only while it can grow. */
function useLog(path: string, thread: ThreadDetail | undefined): Live<LogLine[]> {
  const log = useLive<LogLine[]>(`${path}/log`, thread?.state === 'working' ? 3_000 : undefined);
  const progress = thread && JSON.stringify([thread.host, thread.turns[0]]);
  const seen = useRef(progress);
  useEffect(() => {
    if (seen.current && seen.current !== progress) log.refresh();
    seen.current = progress;
  });
  return log;
}

function Log({ data: lines, problem, refresh }: Live<LogLine[]>): VNode {
  return (
    <section aria-label="Log">
      <div class="row spread">
        <h2>Log</h2>
        <button class="button" onClick={refresh}>
          Refresh
        </button>
      </div>
      <Problem>{problem}</Problem>
      {lines?.length === 0 && (
        <p class="muted">Its host has logged nothing about this thread lately.</p>
      )}
      {lines && lines.length > 0 && (
        <pre class="thread-log card" tabIndex={0}>
          {lines.map(({ at, level, message, detail }, index) => (
            <div key={index} data-level={level}>
              <span class="muted">{new Date(at).toLocaleTimeString()}</span> {message}{' '}
              <span class="muted">{detail}</span>
            </div>
          ))}
        </pre>
      )}
    </section>
  );
}
