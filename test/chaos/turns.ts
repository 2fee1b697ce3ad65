import type { AgentEvent } from './records.ts';

/** A turn as the agent saw it. */
export interface Turn {
  /** The names of its messages, such as `m17`, which is each one's first line. */
  names: string[];
  /** The notes, such as `n17`, of the waits that woke it. */
  notes: string[];
  /** Its prompt, and then each prompt that told the agent to continue. */
  prompts: AgentEvent[];
}

export const namesIn = (text: string): string[] => text.match(/(?<![\w-])m\d+$/gm) ?? [];

export const notesIn = (text: string): string[] => text.match(/\bn\d+\b/g) ?? [];

/** The blocks of a prompt that tell of a wait's end. */
export function wakingsIn({ blocks = [] }: AgentEvent): string[] {
  return blocks.flatMap(({ text = '' }) => (text.startsWith('<woken>') ? text : []));
}

export function turnsIn(log: AgentEvent[]): Turn[] {
  const turns: Turn[] = [];
  for (const prompt of log.filter(({ event }) => event === 'prompt')) {
    // A new session, after a host's death, is told which request was cut.
    const last = prompt.blocks?.at(-1)?.text ?? '';
    const [quoted] = [...namesIn(last), ...notesIn(last)];
    const cut = turns.findLast(({ names, notes, prompts }) =>
      quoted
        ? [...names, ...notes].includes(quoted)
        : prompts.at(-1)?.sessionId === prompt.sessionId,
    );
    const notes = wakingsIn(prompt).flatMap(notesIn);
    if (prompt.interrupted) cut?.prompts.push(prompt);
    else turns.push({ names: namesIn(prompt.text ?? ''), notes, prompts: [prompt] });
  }
  return turns;
}

/** The prompt that each process had begun, and not ended, at that time. */
export function openPrompts(log: AgentEvent[], at = Infinity): Map<number, AgentEvent> {
  const open = new Map<number, AgentEvent>();
  for (const entry of log.filter((each) => each.at <= at)) {
    if (entry.event === 'prompt') open.set(entry.pid, entry);
    if (['end', 'limit', 'told-to-exit'].includes(entry.event)) open.delete(entry.pid);
  }
  return open;
}
