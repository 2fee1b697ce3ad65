import type * as acp from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { StepState } from '../chat/post.ts';
import type { Mask } from '../config/mask.ts';
import type { Update } from '../reply/updates.ts';
import { AnswerText } from './answer-text.ts';
import { commandOf, merge } from './tool-call.ts';

const STATES = new Map<unknown, StepState>([
  ['in_progress', 'running'],
  ['completed', 'done'],
  ['failed', 'failed'],
  ['cancelled', 'failed'],
]);

const ACTIVITIES: Partial<Record<acp.ToolKind, 'coding' | 'web'>> = {
  read: 'coding',
  edit: 'coding',
  delete: 'coding',
  move: 'coding',
  execute: 'coding',
  fetch: 'web',
};

/** OpenCode keeps its plan with a tool, `todowrite`, and sends no plan update. */
const Todos = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });

/** Turns the ACP updates of one turn into what a reply shows, with secrets masked. */
export class Translator {
  readonly #mask: Mask;
  readonly #emit: (update: Update) => void;
  readonly #tools = new Map<string, acp.ToolCallUpdate>();
  readonly #planTools = new Set<string>();
  readonly #text: AnswerText;
  #messageId?: string;
  /** The last two characters of the answer, to tell whether it ends with a blank line. */
  #ending = '';
  #interrupted = false;

  constructor(mask: Mask, emit: (update: Update) => void) {
    this.#mask = mask;
    this.#emit = emit;
    this.#text = new AnswerText(mask);
  }

  /** Some agents leave a call pending while it runs. */
  get toolIsRunning(): boolean {
    return this.#tools.values().some(({ status }) => status !== 'completed' && status !== 'failed');
  }

  push(update: acp.SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
        return this.#say(update);
      case 'agent_thought_chunk':
        return this.#emit({ kind: 'thought' });
      case 'tool_call':
      case 'tool_call_update':
        return this.#tool(update);
      case 'plan':
        return this.#plan(update.entries);
      default:
        return;
    }
  }

  /** Lets out text that was held back because a secret might have begun in it. */
  flush(): void {
    this.#emitText(this.#text.flush());
  }

  /** Completes a word that a pause has cut off, while the text may still go on. */
  catchUp(): void {
    this.#emitText(this.#text.catchUp());
  }

  /** A permission request may name its call by id alone. */
  complete(call: acp.ToolCallUpdate): acp.ToolCallUpdate {
    return merge(this.#tools.get(call.toolCallId), { ...call, status: 'pending' });
  }

  /** Not every agent reports the end of a call that was denied. */
  deny(toolCallId: string): void {
    if (this.#tools.has(toolCallId)) this.#tool({ toolCallId, status: 'failed' });
  }

  #say({ content, messageId }: acp.ContentChunk): void {
    const text = textOf(content);
    if (!text) return;
    const isNewMessage =
      messageId && this.#messageId ? messageId !== this.#messageId : this.#interrupted;
    const gap = isNewMessage && this.#ending ? '\n\n'.slice(newlinesAtEnd(this.#ending)) : '';
    this.#messageId = messageId ?? undefined;
    this.#interrupted = false;
    this.#ending = (this.#ending + gap + text).slice(-2);
    this.#emitText(this.#text.push(gap + text));
  }

  #emitText(text: string): void {
    if (text) this.#emit({ kind: 'text', text });
  }

  #tool(update: acp.ToolCallUpdate): void {
    const id = update.toolCallId;
    const before = this.#tools.get(id);
    const call = merge(before, update);
    this.#tools.set(id, call);
    if (!before) {
      this.flush();
      this.#interrupted = true;
      if (call.title === 'todowrite') this.#planTools.add(id);
    }
    if (this.#planTools.has(id)) {
      const todos = Todos.safeParse(update.rawInput).data?.todos;
      if (todos) this.#plan(todos);
      return;
    }
    this.#emit({
      kind: 'tool',
      id,
      title: this.#mask.text(commandOf(call) ?? call.title ?? 'Tool'),
      activity: ACTIVITIES[call.kind ?? 'other'] ?? 'other',
      state: stateOf(call.status),
    });
  }

  #plan(steps: { content: string; status: string }[]): void {
    const entries = steps.map(({ content, status }) => ({
      title: this.#mask.text(content),
      state: stateOf(status),
    }));
    this.#emit({ kind: 'plan', entries });
  }
}

function stateOf(status: string | null | undefined): StepState {
  return STATES.get(status) ?? 'pending';
}

function newlinesAtEnd(text: string): number {
  return text.length - text.replace(/\n+$/, '').length;
}

function textOf(content: acp.ContentBlock): string {
  switch (content.type) {
    case 'text':
      return content.text;
    case 'resource_link':
      return content.uri;
    case 'resource':
      return 'text' in content.resource ? content.resource.text : content.resource.uri;
    case 'image':
    case 'audio':
      return `(${content.type} not shown)`;
  }
}
