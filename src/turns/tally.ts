import type { Lease } from '../agents/pool.ts';
import type { Session } from '../agents/session.ts';
import { countingOf, type Tokens } from '../agents/tokens.ts';
import type { AgentSettings, Prices } from '../config/agent.ts';
import { NO_SPEND, plus, type Gauge, type Spend } from '../contracts/usage.ts';

const NO_TOKENS: Tokens = { input: 0, cached: 0, output: 0 };

export interface Count {
  gauge?: Gauge;
  /** Absent until the agent has been prompted. */
  spend?: Spend;
}

type Metered = Pick<Session, 'id' | 'usage' | 'tokens' | 'selectors'>;

/**
 * What one turn costs: the rise of its session's running totals. Each change is saved with the
 * totals that it accounts for, so another process can go on from there and count nothing twice.
 */
export class Tally {
  readonly #agent: AgentSettings | undefined;
  readonly #save: (count: Count) => void;
  #count: Count;
  #isClosed = false;

  constructor(agent: AgentSettings | undefined, count: Count, save: (count: Count) => void) {
    this.#agent = agent;
    this.#count = count;
    this.#save = save;
  }

  get count(): Count {
    return this.#count;
  }

  /** Before each prompt. The past of a session that was resumed from elsewhere is not ours. */
  begin(session: Metered, origin: Lease['origin']): void {
    const { gauge, spend = { ...NO_SPEND, turns: 1, unpriced: 1 } } = this.#count;
    const sessionId = session.id;
    const heard = dollarsOf(session);
    const known = gauge?.sessionId === sessionId ? gauge : { sessionId, cost: heard };
    const isBlank = origin === 'new' || origin === 'replaced';
    const cost = countingOf(this.#agent).costRestarts && heard === undefined ? 0 : known.cost;
    this.#keep(isBlank ? { sessionId, cost: 0, tokens: NO_TOKENS } : { ...known, cost }, spend);
  }

  /** Whenever the agent reports its usage. */
  read(session: Metered): void {
    const { gauge, spend } = this.#count;
    const cost = dollarsOf(session);
    if (!gauge || !spend || cost === undefined || cost === gauge.cost) return;
    const added = gauge.cost === undefined ? undefined : rise(gauge.cost, cost);
    // A figure that comes after the result takes the place of the estimate that was made then.
    const reported = spend.estimated && added ? { ...spend, cost: 0, estimated: false } : spend;
    this.#keep({ ...gauge, cost, isPriced: true }, withCost(reported, added));
  }

  /** When a prompt has its result. */
  finish(session: Metered): void {
    const { gauge, spend } = this.#count;
    const { tokens: said, selectors } = session;
    if (!gauge || !spend || !said) return;
    const tokens = countingOf(this.#agent).tokensAccumulate ? since(gauge.tokens, said) : said;
    const model = selectors.find(({ kind }) => kind === 'model')?.current;
    const guess =
      tokens && !gauge.isPriced ? estimate(tokens, this.#agent?.prices, model) : undefined;
    this.#keep(
      { ...gauge, tokens: said },
      {
        ...withCost(spend, guess),
        tokens: plus(spend.tokens, tokens && totalOf(tokens)),
        estimated: spend.estimated || guess !== undefined,
      },
    );
  }

  /** What the agent reports after this counts for its next turn. */
  close(): void {
    this.#isClosed = true;
  }

  #keep(gauge: Gauge, spend: Spend): void {
    if (this.#isClosed) return;
    this.#count = { gauge, spend };
    this.#save(this.#count);
  }
}

function dollarsOf({ usage }: Metered): number | undefined {
  const { amount = 0, currency = '' } = usage?.cost ?? {};
  return amount > 0 && currency.toUpperCase() === 'USD' ? amount : undefined;
}

/** A total that drops has started again from zero. */
function rise(before: number, now: number): number {
  return now >= before ? now - before : now;
}

function since(before: Tokens | undefined, now: Tokens): Tokens | undefined {
  if (!before) return undefined;
  if (totalOf(now) < totalOf(before)) return now;
  const more = (kind: keyof Tokens): number => Math.max(now[kind] - before[kind], 0);
  return { input: more('input'), cached: more('cached'), output: more('output') };
}

function totalOf({ input, cached, output }: Tokens): number {
  return input + cached + output;
}

function withCost(spend: Spend, added: number | undefined): Spend {
  return added === undefined ? spend : { ...spend, cost: plus(spend.cost, added), unpriced: 0 };
}

function estimate(tokens: Tokens, prices: Prices | undefined, model = ''): number | undefined {
  const { input, output, cached_input } = prices?.models?.[model] ?? prices ?? {};
  if (input === undefined || output === undefined) return undefined;
  const cached = tokens.cached * (cached_input ?? input);
  return (tokens.input * input + cached + tokens.output * output) / 1e6;
}
