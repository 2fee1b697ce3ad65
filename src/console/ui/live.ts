import { useEffect, useState } from 'preact/hooks';
import type { Outcome } from '../api/wire.ts';
import { call, get } from './api.ts';
import { useEvent, useTask } from './hooks.ts';

export interface Live<T> {
  /** The latest answer. It stays while a later request is under way, or fails. */
  data?: T;
  problem?: string;
  refresh: () => void;
}

/** Reads `/api/<path>`, and again `pauseMs` after each answer for as long as the tab is in view. */
export function useLive<T>(path: string, pauseMs?: number): Live<T> {
  const [state, setState] = useState<Omit<Live<T>, 'refresh'>>({});
  const [round, setRound] = useState(0);
  const refresh = (): void => setRound((count) => count + 1);
  useEvent(document, 'visibilitychange', () => document.hidden || refresh());

  useEffect(() => {
    const leaving = new AbortController();
    let timer: number | undefined;
    const settle = (news: typeof state): void => {
      if (leaving.signal.aborted) return;
      setState(({ data }) => ({ data, ...news }));
      if (pauseMs && !document.hidden) timer = setTimeout(refresh, pauseMs);
    };
    get<T>(path, leaving.signal).then(
      (data) => settle({ data }),
      (error: Error) => settle({ problem: error.message }),
    );
    return () => {
      leaving.abort();
      clearTimeout(timer);
    };
  }, [path, pauseMs, round]);
  return { ...state, refresh };
}

export interface Actions {
  isBusy: boolean;
  problem?: string;
  outcome?: Outcome;
  send: (path: string, body: object) => void;
}

/** Buttons that post to the API. `onDone` is called after each success. */
export function useActions(onDone: () => void): Actions {
  const { run, ...task } = useTask();
  const [outcome, setOutcome] = useState<Outcome>();
  const send: Actions['send'] = (path, body) =>
    run(async () => {
      setOutcome(undefined);
      setOutcome((await (await call(path, { body })).json()) as Outcome);
      onDone();
    });
  return { ...task, outcome, send };
}
