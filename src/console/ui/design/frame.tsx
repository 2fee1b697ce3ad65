import type { ComponentChildren, VNode } from 'preact';
import { useTitle } from '../hooks.ts';
import type { Actions, Live } from '../live.ts';
import { Icon } from './icon.tsx';
import { Empty, Problem } from './states.tsx';

/** A page of live data: its heading, and what stands in for the data until it is there. */
export function Frame<T>(props: {
  title: string;
  live: Live<T>;
  /** Above the heading. */
  lead?: ComponentChildren;
  /** Beside the heading. */
  tools?: ComponentChildren;
  children: (data: T) => ComponentChildren;
}): VNode {
  const { data, problem } = props.live;
  useTitle(props.title);
  return (
    <div class="page">
      <header>
        {props.lead}
        <h1>{props.title}</h1>
        {props.tools && <div class="row">{props.tools}</div>}
      </header>
      {data !== undefined ? (
        <>
          <Problem>{problem && `${problem} This is what was last known.`}</Problem>
          {props.children(data)}
        </>
      ) : problem ? (
        <Empty icon="alert" title="This could not be loaded">
          <span role="alert">{problem}</span>
        </Empty>
      ) : (
        <Waiting>Loading…</Waiting>
      )}
    </div>
  );
}

function Waiting({ children }: { children: string }): VNode {
  return (
    <p class="row muted">
      <Icon name="spinner" />
      {children}
    </p>
  );
}

/** What came of the last button. It is always there, so that a screen reader hears it change. */
export function Result({ of: { isBusy, problem, outcome } }: { of: Actions }): VNode {
  return (
    <div class="result" role="status">
      {isBusy && <Waiting>One moment…</Waiting>}
      <Problem>{problem}</Problem>
      {outcome?.text && (
        <p class="row">
          <Icon name="check" />
          <span>{outcome.text}</span>
          {outcome.link && <Jump to={outcome.link}>Open the chat</Jump>}
        </p>
      )}
    </div>
  );
}

/** A link that looks like a button. One to another site opens a new tab. */
export function Jump({ to, children }: { to: string; children: string }): VNode {
  return (
    <a class="button" href={to} target={to.startsWith('#') ? undefined : '_blank'} rel="noreferrer">
      {children}
    </a>
  );
}
