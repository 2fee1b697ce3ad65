/** How long agents are given, in milliseconds. */
export const TIMING = {
  /** For each step of opening a session. An agent may download itself or start MCP servers. */
  open: 120_000,
  /** Between tries to load a session, which an exiting process may still have locked. */
  reloadPause: 500,
  /** To end a turn after `session/cancel`. Agents that listen take under 100 ms. */
  cancel: 3000,
  /** To exit after the end of input. Codex takes 2 s. */
  exit: 2500,
  /** To exit after SIGTERM. */
  terminate: 1000,
  /** The silence that shows that nothing more follows a result. */
  quiet: 250,
  /** The longest wait for that silence. */
  quietLimit: 5000,
  /** Before a spare is replaced, so that its start does not slow a thread's first text. */
  refill: 300,
  /** Idle for this long, a session in a full pool gives its place to a spare. */
  stale: 60_000,
};
export type Timing = typeof TIMING;

/** A longer timer would fire at once. https://nodejs.org/api/timers.html#settimeoutcallback-delay-args */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Settles as `work` does, or resolves with undefined when the time is up. */
export async function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  const timeUp = Promise.withResolvers<undefined>();
  using _timer = setTimeout(() => timeUp.resolve(undefined), ms);
  return await Promise.race([work, timeUp.promise]);
}
