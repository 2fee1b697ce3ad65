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

export const readSetup = (): Setup => JSON.parse(process.env.BENCH_SETUP!);
