/** Hears what a host's turns do, for the operator's metrics. */
export interface Meter {
  /** A prompt reached the agent this long after it was written, time in the queue included. */
  prompted(platform: string, ms: number): void;
  /** The chat took a turn's first text this long after the agent gave it. */
  shown(platform: string, ms: number): void;
  ended(platform: string, ending: string): void;
  recovered(kind: 'interrupted' | 'moved' | 'replaced'): void;
}
