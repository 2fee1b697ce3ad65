import type { SessionUpdate } from '@agentclientprotocol/sdk';
import { offersIn, type Offer, type Selector } from './selectors.ts';

export interface Usage {
  /** Tokens in the context window, and its size. */
  used?: number;
  size?: number;
  /** The agent's running total. Claude Code starts it again from zero in each process. */
  cost?: { amount: number; currency: string };
}

/** Gemini reports a change of mode as answer text, which would end up in the last reply. */
export function standardise(update: SessionUpdate): SessionUpdate {
  if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text')
    return update;
  const currentModeId = /^\[MODE_UPDATE\] (\w+)$/.exec(update.content.text)?.[1];
  return currentModeId ? { sessionUpdate: 'current_mode_update', currentModeId } : update;
}

/** Whether the agent says or does something, and does not only report on its session. */
export function isWork({ sessionUpdate }: SessionUpdate): boolean {
  return /chunk|tool|plan/.test(sessionUpdate);
}

/** What an agent has last said about one session, in a turn or outside one. Not masked. */
export class SessionState {
  readonly offers = new Map<Selector['kind'], Offer>();
  usage?: Usage;
  title?: string;

  /** Takes the selectors from any message that may carry some. */
  read(message: unknown): void {
    for (const offer of offersIn(message)) this.offers.set(offer.kind, offer);
  }

  setCurrent(kind: Selector['kind'], value: string): void {
    const offer = this.offers.get(kind);
    if (offer) offer.current = value;
  }

  hear(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'config_option_update':
        return this.read(update);
      case 'current_mode_update':
        return this.setCurrent('mode', update.currentModeId);
      case 'session_info_update':
        this.title = update.title ?? this.title;
        return;
      case 'usage_update': {
        // OpenCode and Claude Code report zeros after a cancel or an error.
        const { used, size, cost } = update;
        const known = {
          ...(used > 0 && { used }),
          ...(size > 0 && { size }),
          ...(cost?.amount && { cost: { amount: cost.amount, currency: cost.currency } }),
        };
        if (Object.keys(known).length > 0) this.usage = { ...this.usage, ...known };
        return;
      }
      default:
        return;
    }
  }
}
