import type { Chat } from '../chat/chat.ts';
import type { TurnOrder } from '../contracts/turn.ts';

const MAX_MESSAGES = 100;
const MAX_CHARACTERS = 30_000;

/** The latest of what was said in the thread before this turn, for a session that has not seen it. */
export async function transcript(chat: Chat, order: TurnOrder): Promise<string> {
  const turnBegins = Math.min(...order.prompts.map(({ at }) => at));
  const lines: string[] = [];
  let room = MAX_CHARACTERS;
  for await (const { id, at, author, isOwn, text } of chat.history(order.thread)) {
    if (at <= order.resetAt || lines.length === MAX_MESSAGES || room <= 0) break;
    // People's later messages are prompts of their own.
    const isPrompt = at > turnBegins || order.prompts.some(({ message }) => message.id === id);
    if (!text || (isPrompt && !isOwn)) continue;
    const line = `${isOwn ? 'You' : author.displayName}: ${text.slice(0, room).toWellFormed()}`;
    lines.push(line);
    room -= line.length;
  }
  return lines.reverse().join('\n\n');
}
