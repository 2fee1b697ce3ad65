import type { ChatFormat } from '../chat/chat.ts';
import type { Block } from '../chat/post.ts';
import { lineSize, type StepGroup } from './steps.ts';

/** The content of one message. */
export interface Page {
  items: (Block | StepGroup)[];
  size: number;
  blocks: number;
}

/** A reply's messages, and the room that is left in the last one. */
export class Pages {
  readonly format: ChatFormat;
  readonly lineSize: number;
  readonly all: Page[];
  #last: Page = { items: [], size: 0, blocks: 0 };
  #closed = false;
  #changed = new Set<number>();

  constructor(format: ChatFormat) {
    this.format = format;
    this.lineSize = lineSize(format);
    this.all = [this.#last];
  }

  get last(): Page {
    return this.#last;
  }

  get lastIndex(): number {
    return this.all.length - 1;
  }

  /** The size of the largest block that the last page can still take. */
  get room(): number {
    return this.hasRoom(0, 1) ? this.format.capacity - this.#last.size : 0;
  }

  hasRoom(size: number, blocks: number): boolean {
    return (
      !this.#closed &&
      this.#last.size + size <= this.format.capacity &&
      this.#last.blocks + blocks <= this.format.maxBlocks
    );
  }

  /** Nothing more goes on the last page. The next is begun only when there is something for it. */
  close(): void {
    this.#closed = true;
  }

  makeRoom(size: number, blocks: number): void {
    if (this.hasRoom(size, blocks)) return;
    this.touch();
    this.#last = { items: [], size: 0, blocks: 0 };
    this.all.push(this.#last);
    this.#closed = false;
  }

  addBlock(block: Block): void {
    this.#add(block, this.format.measure(block), 1);
  }

  addGroup(group: StepGroup): void {
    this.#add(group, group.lines * this.lineSize, group.lines);
  }

  /** Gives one more line to a group on the last page, if there is room. */
  extend(group: StepGroup): boolean {
    if (!this.hasRoom(this.lineSize, 1)) return false;
    group.lines += 1;
    this.#use(this.lineSize, 1);
    return true;
  }

  touch(index = this.lastIndex): void {
    this.#changed.add(index);
  }

  /** The pages that were touched since the last call. */
  takeChanged(): Set<number> {
    const changed = this.#changed;
    this.#changed = new Set();
    return changed;
  }

  #add(item: Block | StepGroup, size: number, blocks: number): void {
    this.makeRoom(size, blocks);
    this.#last.items.push(item);
    this.#use(size, blocks);
  }

  #use(size: number, blocks: number): void {
    this.#last.size += size;
    this.#last.blocks += blocks;
    this.touch();
  }
}
