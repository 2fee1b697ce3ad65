/** Control characters other than white space and colour codes, or bytes that did not decode. */
const NOT_TEXT = /[^\P{Cc}\t\n\v\f\r\u{1b}]|\u{fffd}/u; // oxlint-disable-line no-control-regex

/** A file's text, if it is text. Only the bytes decide, as a long paste has no content type. */
export async function textOf(data: Uint8Array): Promise<string | undefined> {
  // UTF-8, unless a byte order mark says otherwise: https://encoding.spec.whatwg.org/#decode
  const { legacyHookDecode } = await import('@exodus/bytes/encoding-lite.js');
  const text = legacyHookDecode(data, 'utf-8');
  return NOT_TEXT.test(text) ? undefined : text;
}
