/* oxlint-disable no-control-regex -- a terminal's sequences are made of control characters */
import { stripVTControlCharacters } from 'node:util';

/** What a login command asks a person to do. */
export interface Instructions {
  link: string;
  /** To be typed into the page. */
  code: string | undefined;
  /** The page gives a code, which the command waits for. */
  wantsCode: boolean;
}

/** The label may be wrapped or cut: https://gist.github.com/egmontkob/eb114294efbcd5adb1944c9f3cb5feda */
const HYPERLINK = /\x1b\]8;[^;\x07\x1b]*;([^\x07\x1b]*)(?:\x07|\x1b\\)/g;
/** Some programs move the cursor where others print a space or a new line. */
const CURSOR_MOVE = /\x1b\[[\d;]*[A-H]/g;
const LINK = /https?:\/\/[!#-;=?-_a-~]+/g;
/** The command's own callback server, which the person's browser cannot reach. */
const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;
/** Some print these before they ask a question, and no login link may ever follow. */
const READING = /\/(docs?|terms|privacy|legal|releases|issues)\b/;
/** Tells the login page from any other link. Best first. */
const LOGIN_PAGES = [/[?&](client_id|user_code|challenge)=/, /device/i, /auth|log.?in|sign.?in/i];
const DEVICE_CODES = [
  /\b[A-Z\d]{4,5}(?:-[A-Z\d]{4,5})+\b/,
  /(?<=[Cc]ode:?\s{1,9})[A-Z\d-]{6,20}\b/,
];

/** Reads all that a login command has printed so far. Undefined until there is a link. */
export function instructionsIn(output: string): Instructions | undefined {
  const text = plainText(output);
  const targets = Array.from(output.matchAll(HYPERLINK), ([, target]) => target).join(' ');
  const links = [...linksIn(targets), ...linksIn(text).map(withoutPunctuation)].filter((link) => {
    const url = URL.parse(link);
    return url && !LOOPBACK.test(url.hostname) && !READING.test(`/${url.host}${url.pathname}`);
  });
  const [link] = [...LOGIN_PAGES.flatMap((page) => links.filter((l) => page.test(l))), ...links];
  if (!link) return undefined;

  // What is left of a wrapped link must not pass for words or for a code.
  const words = text.replaceAll(LINK, '').replaceAll(/(?<!\S)\S*[=&%]\S*/g, '');
  const code = DEVICE_CODES.map((shape) => shape.exec(words)?.[0]).find(Boolean);
  return { link, code, wantsCode: !code && /\b(paste|code)\b/i.test(words) };
}

/** Without colours and other terminal sequences. */
export function plainText(output: string): string {
  const text = output.replaceAll(HYPERLINK, '').replaceAll(CURSOR_MOVE, ' ');
  return stripVTControlCharacters(text)
    .replaceAll(/\r+\n?/g, '\n')
    .replaceAll(/[^\P{Cc}\n\t]/gu, '');
}

function linksIn(text: string): string[] {
  return text.match(LINK) ?? [];
}

function withoutPunctuation(link: string): string {
  return link.replace(/[.,;:!?')\]]{1,3}$/, '');
}
