import { EMOJI_TABLE } from './emoji-table.ts';

/** Block Kit as it arrives on the wire. */
export type Json = any;

/** An answer of HTTP 200 with `ok: false`. The message is Slack's error code. */
export class Refusal extends Error {}

const escape = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const unescape = (text: string): string =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

/** What Slack makes of typed text: mentions stay markup, and the rest is escaped. */
export function typed(text: string): string {
  return text.replace(/<[@#!][\w^|@-]+>|[&<>]/g, (found) => (found[1] ? found : escape(found)));
}

const TASK_MARKS: Json = { pending: '○', in_progress: '◐', complete: '✓', error: '✗' };

/** What a reader sees. Blocks replace `text`, which is then only for notifications. */
export function visibleText(text: string, blocks: Json[] = []): string {
  if (blocks.length === 0) return unescape(text);
  return blocks
    .filter((block) => block.type !== 'actions')
    .map(shown)
    .join('\n')
    .replaceAll('\u200b', '');
}

function shown(node: Json): string {
  if (node.type === 'mrkdwn' || node.type === 'plain_text') return unescape(node.text);
  if (node.type === 'task_card') return `${TASK_MARKS[node.status]} ${node.title}`;
  if (node.type === 'user') return `<@${node.user_id}>`;
  if (node.type === 'usergroup') return `<!subteam^${node.usergroup_id}>`;
  if (node.type === 'rich_text_quote')
    return node.elements.map(shown).join('').replace(/^/gm, '> ');
  if (node.elements) return node.elements.map(shown).join(node.type === 'rich_text' ? '\n' : '');
  return typeof node.text === 'object' ? shown(node.text) : (node.text ?? '');
}

/** A message's buttons or menus, each as a click reports it. */
export function controlsIn(blocks: Json[] = [], type: 'button' | 'static_select'): Json[] {
  return blocks
    .filter((block) => block.type === 'actions')
    .flatMap(({ elements, block_id }) =>
      elements.map((control: Json) => ({ ...control, block_id })),
    )
    .filter((control) => control.type === type);
}

/** Takes the worst case where Slack documents none: Markdown pings, even in code, even bare. */
export function pingsIn(text: string, blocks: Json[] = []): string[] {
  const markup = (node: Json): string[] => {
    if (node.type === 'markdown' || node.type === 'mrkdwn') return [node.text];
    if (node.type === 'task_card') return [node.title];
    if (node.type === 'user' || node.type === 'usergroup') return [shown(node)];
    return (node.elements ?? (node.text?.type ? [node.text] : [])).flatMap(markup);
  };
  const pings = /<(?:@|!subteam\^)(\w+)[|>]|(?:<!|(?<!\w)@)(?:channel|here|everyone)\b/g;
  return [text, ...blocks.flatMap(markup)].flatMap((source) =>
    [...source.matchAll(pings)].map(([, id]) => id ?? 'everyone'),
  );
}

/** https://docs.slack.dev/reference/block-kit/blocks */
export function checkBlocks(blocks: Json[] = []): void {
  const fits = (text: string, most: number) => text.length > 0 && text.length <= most;
  const isValid = (node: Json): boolean => {
    if (node.type === 'mrkdwn' || node.type === 'plain_text') return fits(node.text, 3000);
    if (node.type === 'text' || node.type === 'markdown') return node.text.length > 0;
    if (node.type === 'button') return fits(node.text.text, 75) && fits(node.action_id, 255);
    if (['user', 'usergroup', 'link'].includes(node.type)) return true;
    if (node.type === 'static_select') {
      const isOption = ({ text, value, description = text }: Json) =>
        fits(text.text, 75) && fits(value, 75) && fits(description.text, 75);
      const { placeholder, options } = node;
      return fits(placeholder.text, 150) && fits(options, 100) && options.every(isOption);
    }
    if (node.type === 'section') return isValid(node.text);
    if (node.type === 'actions' && node.elements.length > 25) return false;
    if (node.type === 'context' && node.elements.length > 10) return false;
    return node.type === 'task_card' || (node.elements?.length > 0 && node.elements.every(isValid));
  };
  const ids = blocks.flatMap((block) => block.block_id ?? []);
  if (blocks.length > 50 || new Set(ids).size < ids.length || !blocks.every(isValid)) {
    throw new Refusal('invalid_blocks');
  }
  const markdown = blocks.filter((block) => block.type === 'markdown');
  if (markdown.map((block) => block.text).join('').length > 12_000) {
    throw new Refusal('msg_blocks_too_long');
  }
}

/** A streamed message's blocks after more chunks. */
export function withChunks(blocks: Json[], chunks: Json[]): Json[] {
  const next = structuredClone(blocks);
  for (const chunk of chunks) {
    if (chunk.type === 'blocks') next.push(...chunk.blocks);
    else if (chunk.type === 'markdown_text') {
      if (next.at(-1)?.type === 'markdown') next.at(-1).text += chunk.text;
      else next.push({ type: 'markdown', text: chunk.text });
    } else if (chunk.type === 'task_update' && chunk.title && chunk.status in TASK_MARKS) {
      const card = { type: 'task_card', task_id: chunk.id, title: chunk.title };
      const index = next.findIndex((block) => block.task_id === chunk.id);
      next[index < 0 ? next.length : index] = { ...card, status: chunk.status };
    } else throw new Refusal('invalid_chunks');
  }
  return next;
}

export const emojiNamed = (name: string): string | undefined => EMOJI_TABLE[name];
