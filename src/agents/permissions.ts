import { hash } from 'node:crypto';
import type { Diff, RequestPermissionRequest, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { createPatch, FILE_HEADERS_ONLY } from 'diff';
import { z } from 'zod';
import type { Mask } from '../config/mask.ts';
import { commandOf } from './tool-call.ts';

/** What an agent wants a person to decide. All text in it is masked. */
export interface PermissionRequest {
  title: string;
  /** The whole command, diff or input. */
  detail?: { text: string; language?: string };
  /** Equal for the same action asked again, even by a new process, and for no other action. */
  fingerprint: string;
  choices: Choice[];
  /** The answer may be typed. It then comes back as `TYPED` and the words, in place of an id. */
  takesText?: boolean;
  /** A plain question, which grants nothing, so anyone who may prompt may answer. */
  isQuestion?: boolean;
}

interface Choice {
  /** Ours, so it means the same to the next process: `allow`, `deny` or `answer-<n>`. */
  id: string;
  label: string;
  effect: 'allow' | 'deny' | 'answer';
}

type AgentRequest = Pick<RequestPermissionRequest, 'toolCall' | 'options'>;

/** Resolves with the id of one of the agent's options, or with undefined for cancelled. */
export type Ask = (request: AgentRequest, signal: AbortSignal) => Promise<string | undefined>;

const DIFF_TIMEOUT_MS = 200;
const Input = z.record(z.string(), z.unknown());

/**
 * Puts an agent's request in our terms, with the agent's option for each choice. The "always"
 * options are left out, because agents save them beyond the thread.
 */
export function present(
  { toolCall, options }: AgentRequest,
  mask: Mask,
): { request: PermissionRequest; optionIds: Map<string, string | undefined> } {
  const allowing = options.filter(({ kind }) => kind === 'allow_once');
  const isQuestion = allowing.length > 1;
  const optionIds = new Map<string, string | undefined>();
  const choices = allowing.map(({ optionId, name }, index): Choice => {
    const choice: Choice = isQuestion
      ? { id: `answer-${index + 1}`, label: mask.text(name), effect: 'answer' }
      : { id: 'allow', label: 'Allow once', effect: 'allow' };
    optionIds.set(choice.id, optionId);
    return choice;
  });
  choices.push({ id: 'deny', label: isQuestion ? 'Skip' : 'Deny', effect: 'deny' });
  optionIds.set('deny', options.find(({ kind }) => kind === 'reject_once')?.optionId);

  const detail = detailOf(toolCall);
  const answers = isQuestion ? allowing.map(({ name }) => name) : [];
  const request = {
    title: mask.text(toolCall.title ?? 'Use a tool'),
    ...(detail && { detail: { ...detail, text: mask.text(detail.text) } }),
    fingerprint: hash('sha256', JSON.stringify([actionOf(toolCall), answers], sortKeys)),
    choices,
  };
  return { request, optionIds };
}

/** All that decides what a call does. The words that a model puts around a command do not. */
function actionOf(call: ToolCallUpdate): unknown {
  if (commandOf(call) !== undefined) {
    const { description: _, ...input } = Input.parse(call.rawInput);
    return [call.kind, input];
  }
  const paths = call.locations?.map(({ path }) => path);
  const content = call.content?.map(({ _meta, ...item }) => item);
  return [call.kind, call.title, call.rawInput, content, paths];
}

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}

function detailOf(call: ToolCallUpdate): PermissionRequest['detail'] {
  const input = Input.safeParse(call.rawInput).data;
  const content = call.content ?? [];

  // Gemini sends no input: its title is the command.
  const command = commandOf(call) ?? (call.kind === 'execute' && !input ? call.title : undefined);
  if (command) {
    const folder = input?.workdir ?? input?.cwd;
    const where = typeof folder === 'string' ? `# in ${JSON.stringify(folder)}\n` : '';
    return { text: where + command, language: 'sh' };
  }

  const diffs = content.filter((item) => item.type === 'diff');
  if (diffs.length > 0) return { text: diffs.map(unified).join('\n'), language: 'diff' };
  if (call.kind === 'edit' && typeof input?.diff === 'string') {
    return { text: input.diff, language: 'diff' };
  }
  if (call.rawInput) return { text: JSON.stringify(call.rawInput, null, 2), language: 'json' };

  const texts = content.flatMap((item) =>
    item.type === 'content' && item.content.type === 'text' ? item.content.text : [],
  );
  return texts.length > 0 ? { text: texts.join('\n\n') } : undefined;
}

function unified({ path, oldText, newText }: Diff): string {
  const options = { timeout: DIFF_TIMEOUT_MS, context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createPatch(path, oldText ?? '', newText, undefined, undefined, options);
  // Comparing two long, unrelated texts would hold up every other thread.
  const signed = (sign: string, text: string): string => sign + text.replaceAll('\n', `\n${sign}`);
  return (
    patch ?? `--- ${path}\n+++ ${path}\n${signed('-', oldText ?? '')}\n${signed('+', newText)}`
  );
}
