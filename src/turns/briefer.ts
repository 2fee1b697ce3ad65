import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Logger } from 'pino';
import type { Lease } from '../agents/pool.ts';
import type { Session } from '../agents/session.ts';
import { attachmentContent } from '../attachments/index.ts';
import type { Chat } from '../chat/chat.ts';
import { persist } from '../chat/persist.ts';
import type { Mask } from '../config/mask.ts';
import type { Settings } from '../config/settings.ts';
import { isAgentCommand, type Prompt, type Question, type TurnOrder } from '../contracts/turn.ts';
import type { Update } from '../reply/updates.ts';
import { answers, hasReceived, interruption, recap, request, standing } from './briefing.ts';
import type { Meter } from './meter.ts';
import { transcript } from './transcript.ts';

const WOKEN = { time: '⏰ Woken', event: '📡 The event came', timeout: '📡 No event came' };

export interface BrieferParts {
  chat: Chat;
  settings: Settings;
  mask: Mask;
  meter: Meter;
  log: Logger;
  show: (update: Update) => void;
  /** Aborts when the turn is halted. */
  halted: AbortSignal;
}

/** What has happened in a turn so far. */
interface Progress {
  /** A prompt has left, and the agent has shown that it got it. */
  sent: boolean;
  worked: boolean;
  /** The agent ended its last prompt by itself, with a question open. */
  rested: boolean;
  /** The questions whose answers outlived the process that asked. */
  answered: Question[];
  /** Hurried messages that the agent has taken, and those that it is still to get. */
  steered: Prompt[];
  joining: Prompt[];
}

/** Decides what the agent is told, and tells the thread what is unusual about it. */
export class Briefer {
  readonly #order: TurnOrder;
  readonly #parts: BrieferParts;
  /** The folder of the session that was last briefed. */
  #cwd = '';

  constructor(order: TurnOrder, parts: BrieferParts) {
    this.#order = order;
    this.#parts = parts;
  }

  async opening(lease: Lease, progress: Progress): Promise<ContentBlock[]> {
    const { prompts, project } = this.#order;
    this.#cwd = lease.cwd;
    const task = await this.#task(lease, progress);
    if (prompts.some(isAgentCommand) || this.#parts.halted.aborted) return task;
    return [...standing(lease.session, project?.instructions), ...task];
  }

  /** Each prompt, followed by its attachments. */
  async requests(session: Session, prompts: Prompt[]): Promise<ContentBlock[]> {
    const content: ContentBlock[] = [];
    for (const prompt of prompts) {
      content.push(
        ...request(this.#order.thread, prompt),
        ...(await this.#attached(session, prompt)),
      );
    }
    return content;
  }

  /** Everyone in the thread should see what the agent was told. */
  quoteIfUnposted({ unposted, woken, begun, sender, text }: Prompt): void {
    const from = woken ? WOKEN[woken.cause] : sender.displayName;
    if (unposted && !begun) this.#remark(this.#parts.mask.text(`${from}: ${text}`));
  }

  /** The prompts, unless the agent has begun them: half-done work is never asked for again. */
  async #task({ session, origin, notes }: Lease, progress: Progress): Promise<ContentBlock[]> {
    const { thread, agent, predecessor, prompts, begun, moved, needsRecap } = this.#order;
    const { sent, rested, answered, steered, joining } = progress;
    const resumes = !sent && prompts.some((prompt) => prompt.begun);
    const worked = progress.worked || prompts.some((prompt) => prompt.begun);
    const isBlank = origin === 'new' || origin === 'replaced';
    // An agent's command bears no id, so an earlier use of it would pass for this one.
    const mayHave = sent || (begun && (moved || !prompts.some(isAgentCommand)));
    const recalls = mayHave && hasReceived(session, prompts);
    // What a lost host did is in no journal here, so only the session can clear it.
    const hasBegun = worked || recalls || (moved && begun && (isBlank || recalls !== false));

    if (predecessor && !sent) this.#remark(`${agent} takes over from ${predecessor}.`);
    if (moved)
      this.#remark('This thread’s host is gone. Files that only it had did not come along.');
    if (origin === 'replaced') {
      this.#remark(
        'The earlier session could not be reloaded. The agent has only a recap of the chat.',
      );
    }
    for (const note of notes) this.#remark(note);
    if (hasBegun && !resumes && answered.length === 0)
      this.#remark('Interrupted by a restart. Continuing.');
    if (!sent) for (const prompt of prompts) this.quoteIfUnposted(prompt);

    const { meter } = this.#parts;
    if (moved) meter.recovered('moved');
    if (origin === 'replaced') meter.recovered('replaced');
    if (hasBegun && !resumes && !rested) meter.recovered('interrupted');

    if (!hasBegun) {
      for (const { at } of prompts) meter.prompted(thread.platform, Math.max(Date.now() - at, 0));
      const lacksPast = (origin === 'replaced' || needsRecap) && !prompts.some(isAgentCommand);
      return [
        ...(lacksPast ? await this.#recap() : []),
        ...(await this.requests(session, [...prompts, ...steered, ...joining])),
      ];
    }
    const lost = [
      ...(isBlank || !(recalls ?? worked) ? prompts : []),
      ...steered.filter((prompt) => isBlank || hasReceived(session, [prompt]) === false),
    ];
    const unheard = joining.filter((prompt) => !hasReceived(session, [prompt]));
    return [
      ...(isBlank ? await this.#recap() : []),
      rested && answered.length > 0
        ? answers(answered, isBlank ? lost : [])
        : interruption(
            resumes ? 'limit' : 'restart',
            answered,
            lost,
            prompts.flatMap(({ asked = [] }) => asked),
          ),
      ...(await Promise.all(lost.map((prompt) => this.#attached(session, prompt)))).flat(),
      ...(await this.requests(session, unheard)),
    ];
  }

  async #attached({ accepts }: Session, prompt: Prompt): Promise<ContentBlock[]> {
    const { chat, settings, mask, log, halted } = this.#parts;
    const { thread } = this.#order;
    const workingDir = this.#cwd;
    const note = (text: string): void => this.#remark(text);
    const parts = { chat, thread, accepts, workingDir, stt: settings.stt, mask, log, note };
    return attachmentContent(prompt, { ...parts, signal: halted });
  }

  async #recap(): Promise<ContentBlock[]> {
    const { chat, log, halted } = this.#parts;
    try {
      const text = await persist(() => transcript(chat, this.#order), halted);
      return text ? [recap(text)] : [];
    } catch (error) {
      if (halted.aborted) return [];
      log.warn({ err: error }, 'Could not read the thread for a recap');
      this.#remark('The earlier messages of this thread could not be read.');
      return [];
    }
  }

  #remark(text: string): void {
    this.#parts.show({ kind: 'note', text });
  }
}
