import type { Block } from '../chat/post.ts';
import { cut } from './cut.ts';
import { clip } from './fit.ts';
import type { Pages } from './pages.ts';
import { seamAtEnd } from './seam.ts';
import { Tables, type TableStyle } from './tables.ts';

/** Measuring is costly, so it waits until the text could have filled the page at this rate. */
const LARGEST_CHARACTER = 6;
/** Text that has to be cut moves whole to the next message if it has less room than this. */
const LEAST_ROOM = 100;

/** The Markdown that is being written at the end of the last page, and flows on to new pages. */
export class Prose {
  readonly #pages: Pages;
  readonly #style: TableStyle;
  #tables: Tables;
  /** Goes on with the fence or table that the block before was cut in. */
  #reopen = '';
  #text = '';
  #unmeasuredRoom = 0;

  constructor(pages: Pages, style: TableStyle) {
    this.#pages = pages;
    this.#style = style;
    this.#tables = new Tables(style);
  }

  get isBlank(): boolean {
    return !/\S/.test(this.#text);
  }

  write(text: string): void {
    // In slices, so that no step handles much more than one message.
    const slice = Math.ceil(this.#pages.format.capacity / 2);
    for (let start = 0; start < text.length; start += slice) {
      const piece = text.slice(start, start + slice);
      this.#text += piece;
      this.#unmeasuredRoom -= piece.length * LARGEST_CHARACTER;
      if (this.#unmeasuredRoom < 0) this.flow();
    }
    if (!this.isBlank) this.#pages.touch();
  }

  /** Fills pages until what is left fits on the last. */
  flow(): void {
    while (!this.isBlank) {
      this.#pages.makeRoom(1, 1);
      this.#pages.touch();
      this.#unmeasuredRoom = this.#spare(this.#reopen + this.#text);
      if (this.#unmeasuredRoom >= 0) return;
      this.#fillPage();
    }
    // Of blank text, only the next line's indent matters, and in code a few empty lines.
    this.#text = (this.#reopen ? this.#text : this.#text.replace(/^\s*\n/, '')).slice(-LEAST_ROOM);
    this.#unmeasuredRoom = 0;
  }

  /** Ends the block, because something else comes next. Later text starts a new one. */
  end(): void {
    for (this.flow(); !this.isBlank; this.flow()) {
      const text = this.#reopen + this.#text;
      const { close, reopen } = seamAtEnd(text);
      if (this.#spare(text + close) >= 0) this.#commit(text + close, reopen, '');
      else this.#fillPage();
    }
  }

  /** The block as it stands. A `final` one has its fence closed. */
  preview(final: boolean): Block | undefined {
    if (this.isBlank) return undefined;
    // The other half of a surrogate pair is in the next update.
    const text = (this.#reopen + this.#text).replace(/[\ud800-\udbff]$/u, final ? '$&' : '');
    const closed = final ? text + seamAtEnd(text).close : text;
    const fits = (start: string): boolean => this.#spare(start) >= 0;
    // Text can outgrow its page between two measurements, as when a table's column widens.
    const shown = fits(closed) ? closed : clip(text, fits, '');
    return /\S/.test(shown) ? this.#block(shown) : undefined;
  }

  #fillPage(): void {
    const { format, last, room } = this.#pages;
    const text = this.#reopen + this.#text;
    const shared = last.items.length > 0;
    const fits = (head: string): boolean => this.#spare(head) >= 0;
    const made = shared && room < LEAST_ROOM ? undefined : cut(text, fits, format.capacity / 3);
    if (made) this.#commit(made.head, made.reopen, made.rest);
    else if (!shared) throw new RangeError('A message of this chat cannot hold one character.');
    if (last.items.length > 0) this.#pages.close();
  }

  #commit(head: string, reopen: string, rest: string): void {
    if (/\S/.test(head)) this.#pages.addBlock(this.#block(head));
    this.#reopen = reopen;
    this.#text = rest;
    this.#tables = new Tables(this.#style);
  }

  #spare(text: string): number {
    return this.#pages.room - this.#pages.format.measure(this.#block(text));
  }

  #block(text: string): Block {
    return { kind: 'markdown', text: this.#tables.draw(text).toWellFormed() };
  }
}
