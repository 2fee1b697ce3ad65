import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LogLine } from '../../../contracts/hosts.ts';
import type { Question } from '../../../contracts/turn.ts';
import type { Wakening } from '../../../contracts/waits.ts';
import type { TurnRow } from '../../api/wire.ts';
import { TextForm } from '../chat/controls.tsx';
import { StateBadge } from '../chat/thread-list.tsx';
import { counted, moment } from '../design/format.ts';

type Send = (wish: object) => void;

const WOKEN: Record<Wakening['cause'], string> = {
  time: 'Woke at the time that it had set',
  event: 'Woken by an event',
  timeout: 'Woke because no event came in time',
};

export function Turn(props: {
  turn: TurnRow;
  isRunning: boolean;
  log: LogLine[];
  send: Send;
}): VNode {
  const { turn, isRunning, log, send } = props;
  const { end, stoppedBy, questions } = turn;
  // A call is logged again when its title changes.
  const calls = new Map(
    log.flatMap(({ turn: id, tool }) => (tool && id === turn.id ? [[tool.id, tool.title]] : [])),
  );
  const seconds = end && Math.max(1, Math.round((end.at - turn.startedAt) / 1000));
  return (
    <article class="turn card" aria-label="Turn">
      <div class="row spread">
        <p class="muted small">
          {[moment(turn.startedAt), turn.agent, seconds && `${seconds} s`]
            .filter(Boolean)
            .join(' · ')}
        </p>
        {isRunning ? (
          <StateBadge state={questions.some(({ answer }) => !answer) ? 'asking' : 'working'} />
        ) : (
          <span class={`badge ending ${end?.ending === 'failed' ? 'warning' : ''}`}>
            {stoppedBy ? `stopped by ${stoppedBy}` : (end?.ending.replace('-', ' ') ?? 'ended')}
          </span>
        )}
      </div>
      {turn.prompts.map((prompt, index) => (
        <Prompt key={index} {...prompt} />
      ))}
      {calls.size > 0 && (
        <details open={isRunning}>
          <summary>{counted(calls.size, 'tool call')}</summary>
          <ol>
            {[...calls].map(([id, title]) => (
              <li key={id}>{title}</li>
            ))}
          </ol>
        </details>
      )}
      {questions.map((question) =>
        question.answer ? (
          <p key={question.id} class="muted small said">
            {question.title}: {question.answer.by.displayName} chose {question.answer.choice.label}
          </p>
        ) : (
          isRunning && <Asking key={question.id} question={question} send={send} />
        ),
      )}
    </article>
  );
}

function Prompt({ sender, text, woken }: TurnRow['prompts'][number]): VNode {
  if (!woken) {
    return (
      <p class="said">
        <strong>{sender}</strong> {text}
      </p>
    );
  }
  return (
    <>
      <p class="said muted">
        <em>{WOKEN[woken.cause]}.</em> Its note: {text}
      </p>
      {woken.cause === 'event' && woken.body && <pre>{revealed(woken.body)}</pre>}
    </>
  );
}

function Asking({ question, send }: { question: Question; send: Send }): VNode {
  const { id: questionId, title, detail, choices, takesText } = question;
  const [isTyping, setTyping] = useState(false);
  const kind = question.isQuestion ? 'reply' : 'decision';
  return (
    <div class="turn-question" role="group" aria-label="The agent asks">
      <strong>{revealed(title)}</strong>
      {detail && <pre>{revealed(detail.text)}</pre>}
      {detail?.text.endsWith('shown in full above') && (
        <p class="small">Read the whole request in the chat before you allow it.</p>
      )}
      <div class="row">
        {choices.map(({ label, effect }, position) => (
          <button
            key={position}
            class={`button ${effect === 'allow' ? 'primary' : ''}`}
            onClick={() => send({ kind, questionId, pick: String(position) })}
          >
            {{ allow: 'Allow once', deny: label, answer: label }[effect]}
          </button>
        ))}
        {takesText && (
          <button class="button" onClick={() => setTyping(true)}>
            Type an answer
          </button>
        )}
      </div>
      {isTyping && (
        <TextForm
          label="Your answer"
          action="Submit"
          isBusy={false}
          onSubmit={(text) => send({ kind: 'reply', questionId, pick: 'typed', text })}
          onCancel={() => setTyping(false)}
        />
      )}
    </div>
  );
}

/** Invisible characters can make a command read as another. */
function revealed(text: string): string {
  return text.replace(/\p{Cf}/gu, (mark) => `<U+${mark.codePointAt(0)?.toString(16)}>`);
}
