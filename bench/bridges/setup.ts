/** The keys of an `[agent]` table that every contender understands. */
export interface AgentCommand {
  command: string;
  args: string[];
  working_dir: string;
  env?: Record<string, string>;
}

/** What a rival bridge is told when it starts. */
export interface Setup {
  platform: string;
  /** The simulator's tokens and address. */
  settings: Record<string, string>;
  botId: string;
  agent: AgentCommand;
  variant: string;
}

/**
 * How often a platform lets one reply grow: five edits in five seconds on Discord, and a hundred
 * appends to a native stream in a minute on Slack. Slack allows half as many edits, but also bursts.
 */
export const WRITE_EVERY_MS: Record<string, number> = { discord: 1000, slack: 600 };

export const readSetup = (): Setup => JSON.parse(process.env.BENCH_SETUP!);
