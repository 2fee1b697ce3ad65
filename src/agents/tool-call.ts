import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { shellWord } from '../config/shell-word.ts';

const Shell = z.object({ command: z.union([z.string(), z.array(z.string())]) });

/** An update holds only what changed. Output is dropped, as it can be huge and is never shown. */
export function merge(before: ToolCallUpdate | undefined, update: ToolCallUpdate): ToolCallUpdate {
  const emptyInput = JSON.stringify(update.rawInput ?? {}) === '{}';
  const status = update.status ?? before?.status;
  const ended = status === 'completed' || status === 'failed';
  return {
    toolCallId: update.toolCallId,
    title: update.title || before?.title,
    kind: update.kind ?? before?.kind,
    status,
    locations: update.locations ?? before?.locations,
    rawInput: emptyInput ? before?.rawInput : update.rawInput,
    content: ended ? undefined : (update.content ?? before?.content),
  };
}

/** The command line of a shell call. Its title may be only `bash`, or the model's description. */
export function commandOf({ kind, rawInput }: ToolCallUpdate): string | undefined {
  const command = kind === 'execute' ? Shell.safeParse(rawInput).data?.command : undefined;
  return Array.isArray(command) ? command.map(shellWord).join(' ') : command;
}
