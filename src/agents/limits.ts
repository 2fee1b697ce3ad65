import { RequestError } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { causeOf, hasCode } from './errors.ts';
import { resetTimeIn } from './reset-time.ts';

/** Something that an agent said, which may tell of a rate or usage limit. Not masked. */
export interface Sign {
  /** The error of a prompt, the last message of a turn that ended well, or a retry of its own. */
  source: 'error' | 'answer' | 'retry';
  text: string;
  at: number;
  code?: number;
  errorKind?: string;
  resetsAt?: number;
}

/** All that a shape names must hold. A group called `reason` picks the words to show. */
interface Shape {
  source: Sign['source'];
  /** The name that the agent gives itself. Cursor gives none that we know. */
  agent?: RegExp;
  code?: number;
  errorKind?: string;
  namesReset?: true;
  text?: RegExp;
}

/** How providers word a limit. Only errors are searched for these, never answers. */
const PROVIDER_WORDS =
  /rate[ _-]?limit|usage limit|too many requests|was throttled|resource[ _]exhausted|quota exceeded for metric/i;

const SHAPES: Shape[] = [
  // ACP's "Quota exceeded", from Claude Code and Codex. With no time it may be about money.
  { source: 'error', code: -32003, namesReset: true },
  // Claude Code: https://github.com/agentclientprotocol/claude-agent-acp
  { source: 'error', errorKind: 'rate_limit' },
  // Gemini passes the HTTP status on: https://github.com/google-gemini/gemini-cli
  { source: 'error', code: 429 },
  // OpenCode, Kiro, and Codex at the limit of a plan: https://github.com/kirodotdev/Kiro/issues/10184
  { source: 'error', text: PROVIDER_WORDS },
  // OpenCode and Codex obey a Retry-After of any length.
  { source: 'retry', text: PROVIDER_WORDS },
  // The rest end the turn as if all were well: https://github.com/agentclientprotocol/codex-acp
  {
    source: 'answer',
    agent: /codex/i,
    text: /^(exceeded retry limit, last status: 429\b|rate limit exceeded: ).*$/,
  },
  // Copilot with a provider of one's own, and with GitHub's: https://docs.github.com/copilot/concepts/rate-limits
  {
    source: 'answer',
    agent: /copilot/i,
    text: /^Error: (Failed to get response from the AI model; .{0,100} Last error: )?(?<reason>429 .*)$/s,
  },
  {
    source: 'answer',
    agent: /copilot/i,
    text: /^Error: (?<reason>(Sorry, y|Y)ou've (hit|reached) (a|the|your) (\w+ )?rate limit\b.*)$/s,
  },
  // Cursor
  { source: 'answer', text: /^Error: (?<reason>RetriableError: \[resource_exhausted\].*)$/ },
];

/** These come in the same shapes, but no wait ends them. */
const LASTING = [
  // https://platform.openai.com/docs/guides/error-codes. Google starts its rate limits the same way.
  /insufficient_quota|plan and billing details(?!.*(retry in|for metric|ai\.google\.dev))/is,
  // A model that the plan does not include.
  /\blimit: 0\b|(doesn.t|does not) include|disabled by your admin|limit is set to \$0/i,
  /credit balance|credits (are depleted|required)|requires usage credits|insufficient (balance|credits|funds)/i,
  // Claude Code adds a time when the plan's own allowance will come back.
  /^(?!.*\bresets\b).*(out of (\w+ )?(credits|usage)|spend(ing)? (limit|cap)|(additional|API) usage limit)/is,
  // One request that is larger than a whole minute's allowance, or than the context.
  /request too large|prompt is too long|context (length|window)/i,
];

/** More than any error that is known, so that a huge one costs nothing to search. */
const MAX_CHARS = 4_000;

const Details = z
  .object({
    errorKind: z.string().optional().catch(undefined),
    resetsAt: z.iso.datetime({ offset: true }).transform(Date.parse).optional().catch(undefined),
  })
  .catch({});

/** The sign in a prompt's error, unless that is plainly something else. */
export function signOfError(error: unknown, at: number): Sign | undefined {
  if (!(error instanceof RequestError) || hasCode(error, 'loginNeeded')) return undefined;
  const details = Details.parse(error.data);
  if (details.errorKind && details.errorKind !== 'rate_limit') return undefined;
  const text = causeOf(error).replace(/^Internal error: /, '');
  return { source: 'error', text, at, code: error.code, ...details };
}

/** The limit that a sign tells of, if it tells of one that time will lift. */
export function limitIn(
  sign: Sign,
  agent: { name: string; zone: string },
): { words: string; resetAt?: number } | undefined {
  const text = sign.text.trim();
  if (text.length > MAX_CHARS) return undefined;
  const shape = SHAPES.find(
    ({ source, code = sign.code, errorKind = sign.errorKind, ...shape }) =>
      source === sign.source &&
      code === sign.code &&
      errorKind === sign.errorKind &&
      (!shape.namesReset || sign.resetsAt !== undefined) &&
      (shape.agent?.test(agent.name) ?? true) &&
      (shape.text?.test(text) ?? true),
  );
  if (!shape || LASTING.some((words) => words.test(text))) return undefined;
  return {
    words: shape.text?.exec(text)?.groups?.reason ?? text,
    resetAt: sign.resetsAt ?? resetTimeIn(text, sign.at, agent.zone),
  };
}
