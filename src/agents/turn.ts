import type * as acp from '@agentclientprotocol/sdk';
import type { Upload } from '../chat/post.ts';
import type { Update } from '../reply/updates.ts';
import type { Connection } from './connection.ts';
import { uploadOf } from './images.ts';
import { present, type Ask, type PermissionRequest } from './permissions.ts';
import { Translator } from './translator.ts';

export interface TurnHandlers {
  onUpdate(update: Update): void;
  /** Resolves with a choice's id, or undefined for cancelled. `signal` withdraws the request. */
  onPermission(request: PermissionRequest, signal: AbortSignal): Promise<string | undefined>;
  /** The agent has put an image in its answer. */
  onImage?(image: Upload): void;
  /** The session's `usage` may have changed. */
  onUsage?(): void;
  /** The policy `allow` or `deny` answered a request. */
  onAutoDecision?(request: PermissionRequest, effect: 'allow' | 'deny'): void;
}

/** Hears the agent from one prompt to the next: shows its updates and gets its requests answered. */
export class Turn {
  /** Resolves when the agent has been silent too long, with no tool running and no question open. */
  readonly stalled: Promise<void>;
  readonly #connection: Connection;
  readonly #sessionId: string;
  readonly #handlers: TurnHandlers;
  readonly #translator: Translator;
  readonly #withdrawal = new AbortController();
  /** Counts silence: towards a stall during the turn, and to the end of late text after it. */
  #silence: NodeJS.Timeout;
  /** Counts a pause in the answer's text. */
  readonly #pause: NodeJS.Timeout;
  #openQuestions = 0;
  #images = 0;

  constructor(connection: Connection, sessionId: string, handlers: TurnHandlers) {
    this.#connection = connection;
    this.#sessionId = sessionId;
    this.#handlers = handlers;
    this.#translator = new Translator(connection.mask, (update) => {
      try {
        handlers.onUpdate(update);
      } catch (err) {
        connection.process.log.error({ err }, 'An update could not be shown');
      }
    });
    this.#pause = setTimeout(
      () => this.#translator.catchUp(),
      connection.host.timing.quiet,
    ).unref();
    const stall = Promise.withResolvers<void>();
    this.stalled = stall.promise;
    this.#silence = setTimeout(() => {
      if (this.#openQuestions === 0 && !this.#translator.toolIsRunning) stall.resolve();
    }, connection.host.stallMs);
  }

  onUpdate({ sessionId, update }: acp.SessionNotification): void {
    this.#silence.refresh();
    if (sessionId !== this.#sessionId) return;
    if (update.sessionUpdate === 'usage_update') this.#handlers.onUsage?.();
    if (update.sessionUpdate === 'agent_message_chunk') {
      if (update.content.type === 'image' && this.#post(update.content)) return;
      this.#pause.refresh();
    }
    this.#translator.push(update);
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') {
      this.#postDrawn(update);
    }
  }

  readonly ask: Ask = async ({ toolCall, options }, agentSignal) => {
    const signal = AbortSignal.any([agentSignal, this.#withdrawal.signal]);
    if (signal.aborted) return undefined;
    this.flush();
    const { request, optionIds } = present(
      { toolCall: this.#translator.complete(toolCall), options },
      this.#connection.mask,
    );
    const choice = this.#byPolicy(request) ?? (await this.#byPerson(request, signal));
    if (choice === undefined || signal.aborted) return undefined;
    if (choice === 'deny') this.#translator.deny(toolCall.toolCallId);
    return optionIds.get(choice);
  };

  async inquire(request: PermissionRequest, agentSignal: AbortSignal): Promise<string | undefined> {
    const signal = AbortSignal.any([agentSignal, this.#withdrawal.signal]);
    if (signal.aborted) return undefined;
    this.flush();
    const choice = await this.#byPerson(request, signal);
    return signal.aborted ? undefined : choice;
  }

  /** Answers open requests, and any later ones, as cancelled. */
  withdrawQuestions(): void {
    this.#withdrawal.abort();
  }

  /** The prompt has its result. Updates that come after it are still passed on. */
  end(): void {
    this.withdrawQuestions();
    this.flush();
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.flush(), this.#connection.host.timing.quiet).unref();
  }

  flush(): void {
    this.#translator.flush();
  }

  /** Other tools return what the model looks at: screenshots, or a person's own attachment. */
  #postDrawn(call: acp.ToolCallUpdate): void {
    const { imageTool } = this.#connection.agent.preset ?? {};
    if (!imageTool || call.status !== 'completed') return;
    if (this.#translator.complete(call).title !== imageTool) return;
    for (const item of call.content ?? []) {
      if (item.type === 'content' && item.content.type === 'image') this.#post(item.content);
    }
  }

  #post(image: acp.ImageContent): boolean {
    const upload = uploadOf(image, ++this.#images);
    if (!upload || !this.#handlers.onImage) return false;
    this.flush();
    this.#handlers.onImage(upload);
    return true;
  }

  #byPolicy(request: PermissionRequest): string | undefined {
    const policy = this.#connection.agent.permissions;
    const offers = (effect: string): boolean => request.choices.some((c) => c.effect === effect);
    if (policy === 'ask' || (policy === 'allow' && offers('answer'))) return undefined;
    const effect = offers(policy) ? policy : 'deny';
    this.#handlers.onAutoDecision?.(request, effect);
    return effect;
  }

  async #byPerson(request: PermissionRequest, signal: AbortSignal): Promise<string | undefined> {
    const withdrawn = Promise.withResolvers<undefined>();
    signal.addEventListener('abort', () => withdrawn.resolve(undefined), { once: true });
    this.#openQuestions++;
    try {
      return await Promise.race([withdrawn.promise, this.#handlers.onPermission(request, signal)]);
    } catch (err) {
      this.#connection.process.log.error(
        { err },
        'A permission request could not be put to anyone',
      );
      return undefined;
    } finally {
      this.#openQuestions--;
      this.#silence.refresh();
    }
  }
}
