import type { VNode } from 'preact';
import type { LogLine } from '../../../contracts/hosts.ts';
import type { Question } from '../../../contracts/turn.ts';
import type { TurnRow } from '../../api/wire.ts';
import { StateBadge } from '../chat/thread-list.tsx';
import { counted, moment } from '../design/format.ts';

type Decide = (questionId: string, pick: string) => void;

export function Turn(props: {
  turn: TurnRow;
  isRunning: boolean;
  log: LogLine[];
  decide: Decide;
}): VNode {
  const { turn, isRunning, log, decide } = props;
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
      {turn.prompts.map(({ sender, text }, index) => (
        <p key={index} class="said">
          <strong>{sender}</strong> {text}
        </p>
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
          isRunning && <Asking key={question.id} question={question} decide={decide} />
        ),
      )}
    </article>
  );
}

function Asking({ question, decide }: { question: Question; decide: Decide }): VNode {
  const { id, title, detail, choices } = question;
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
            onClick={() => decide(id, String(position))}
          >
            {{ allow: 'Allow once', deny: 'Deny', answer: label }[effect]}
          </button>
        ))}
      </div>
    </div>
  );
}

/** Invisible characters can make a command read as another. */
function revealed(text: string): string {
  return text.replace(/\p{Cf}/gu, (mark) => `<U+${mark.codePointAt(0)?.toString(16)}>`);
}
