import { useEffect, useState } from 'preact/hooks';

/** Calls `listener` on each such event, for as long as the component is shown. */
export function useEvent(target: EventTarget, type: string, listener: () => void): void {
  useEffect(() => {
    target.addEventListener(type, listener);
    return () => target.removeEventListener(type, listener);
  }, [target, type, listener]);
}

export interface Task {
  isBusy: boolean;
  /** Why the last run failed. */
  problem: string | undefined;
  run: (work: () => Promise<unknown>) => void;
}

/** Something that a person starts, and that takes a while or fails. */
export function useTask(): Task {
  const [state, setState] = useState<{ isBusy: boolean; problem?: string }>({ isBusy: false });
  return {
    isBusy: state.isBusy,
    problem: state.problem,
    run(work) {
      setState({ isBusy: true });
      work().then(
        () => setState({ isBusy: false }),
        (error: Error) => setState({ isBusy: false, problem: error.message }),
      );
    },
  };
}

/** The parts of the address after `#/`: the page, and then whatever that page puts there. */
export function useRoute(): string[] {
  const [hash, setHash] = useState(location.hash);
  useEvent(window, 'hashchange', () => setHash(location.hash));
  return hash.startsWith('#/') ? hash.slice(2).split('/') : [];
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · longthread`), [title]);
}
