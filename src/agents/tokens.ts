import { z } from 'zod';
import type { AgentSettings } from '../config/agent.ts';
import type { Preset } from '../config/presets.ts';

/** What the result of a prompt says of its tokens. */
export interface Tokens {
  /** All that were neither written by the model nor read from the cache. */
  input: number;
  cached: number;
  output: number;
}

/** Where agents differ. OpenCode's tokens are its last model call's only. */
export function countingOf(
  agent: AgentSettings | undefined,
): Pick<Preset, 'costRestarts' | 'tokensAccumulate'> {
  return agent?.preset ?? {};
}

const count = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER).catch(0);
/** Not yet in the stable protocol: https://agentclientprotocol.com/rfds/session-usage */
const Result = z.object({
  usage: z.object({
    totalTokens: count,
    inputTokens: count,
    outputTokens: count,
    cachedReadTokens: count,
  }),
});

/** Agents disagree on whether `inputTokens` includes the cached ones, so the total decides. */
export function tokensIn(result: unknown): Tokens | undefined {
  const usage = Result.safeParse(result).data?.usage;
  if (!usage) return undefined;
  const { outputTokens: output, cachedReadTokens: cached } = usage;
  const total = usage.totalTokens || usage.inputTokens + output + cached;
  return total > 0 ? { input: Math.max(total - output - cached, 0), cached, output } : undefined;
}
