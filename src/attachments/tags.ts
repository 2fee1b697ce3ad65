import type { ContentBlock } from '@agentclientprotocol/sdk';

// Our own words to the agent stand in tagged blocks, which no chat text or file can imitate.

const TAGS = [
  'sender_context',
  'replied_to',
  'thread_history',
  'interrupted',
  'woken',
  'user_answer',
  'attachment',
  'standing_instructions',
] as const;
const TAG_START = new RegExp(`<(?=\\s*(?:/\\s*)?(?:${TAGS.join('|')}))`, 'gi');

export function tagged(tag: (typeof TAGS)[number], body: string): ContentBlock {
  return { type: 'text', text: `<${tag}>\n${body}\n</${tag}>` };
}

export function inert(text: string): string {
  return text.replaceAll(TAG_START, '&lt;');
}
