/** Discord's Markdown. https://support.discord.com/hc/en-us/articles/210298617 */

const ZERO_WIDTH_SPACE = '\u200b';
/** Characters that hide or reorder what is around them, and so could disguise a command. */
const HIDDEN = /[[\p{Bidi_Control}\p{Cc}\u200b\u2060\ufeff\u2028\u2029]--[\n\t]]/gv;
/** Discord would take a backslash for a part of a link, so links are matched first and kept. */
const MARKUP =
  /(\bhttps?:\/\/[\w.~:/?#@!$&+,;=%-]+)|[\\*_~`|[\]<>#@]|(?<=^[ \t]{0,40})[+-]|(?<=^[ \t]{0,40}\d{1,9})\.(?= )|:(?=\w{1,32}:)/gm;
const FENCE = /^([ \t>]*)(`{3,}|~{3,}(?!~))([^`]*)$/;
const LANGUAGE = /^[\w+#.-]{1,20}$/;

function revealHidden(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      HIDDEN,
      (hidden) => `⟨U+${hidden.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`,
    );
}

/** Text that Discord shows as it stands. */
export function literal(text: string): string {
  return revealHidden(text).replace(MARKUP, (mark, link?: string) => link ?? `\\${mark}`);
}

/** Discord ends a code block at any three backticks, and has no escape for them. */
function breakFences(code: string): string {
  return code.replace(/`{3,}/g, (run) => run.split('').join(ZERO_WIDTH_SPACE));
}

export function codeBlock(code: string, language = ''): string {
  const body = breakFences(revealHidden(code)) || ' ';
  return `\`\`\`${LANGUAGE.test(language) ? language : ''}\n${body}\n\`\`\``;
}

/** Rewrites tilde and long fences as the only kind that Discord knows, and closes an open one. */
export function withPlainFences(markdown: string): string {
  if (!markdown.includes('```') && !markdown.includes('~~~')) return markdown;
  let open: string | undefined;
  const lines = markdown.split('\n').map((line) => {
    const [, indent, fence, info = ''] = FENCE.exec(line) ?? [];
    if (open === undefined) {
      open = fence;
      return fence ? `${indent}\`\`\`${info}` : line;
    }
    if (!fence?.startsWith(open) || info.trim()) return breakFences(line);
    open = undefined;
    return `${indent}\`\`\``;
  });
  if (open) lines.push('```');
  return lines.join('\n');
}

/** One of our own messages, without the markup that this file and `render.ts` add. */
export function withoutEscapes(content: string): string {
  return content
    .replace(/(```.*?```|`[^`]+`)|\\([^\p{L}\p{N}\s])|^-# /gmsu, '$1$2')
    .replaceAll(ZERO_WIDTH_SPACE, '');
}
