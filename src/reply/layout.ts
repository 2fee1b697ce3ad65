import type { ChatFormat } from '../chat/chat.ts';
import type { Block } from '../chat/post.ts';
import { clip, fittingLength, graphemeStart } from './fit.ts';
import { Pages } from './pages.ts';
import { Prose } from './prose.ts';
import { fold, step, stepBlock, type Step, type StepGroup } from './steps.ts';
import type { TableStyle } from './tables.ts';
import type { Ending, Update } from './updates.ts';
import { endingNotice, TOO_LONG } from './wording.ts';

/** The most characters that one reply shows. */
export const REPLY_LIMIT = 2_000_000;

export interface LayoutOptions {
  tables: TableStyle;
  toolDisplay: 'full' | 'compact' | 'none';
}

/** The lines that compact tool calls in a row share. */
const COMPACT_LINES = 4;
const PLAN_LINES = { full: 12, compact: 6 };

/**
 * From a turn's updates to the blocks of its messages. Where a message ends depends on the
 * updates alone, and reading changes nothing, so a replay gives the same messages.
 */
export class Layout {
  readonly #pages: Pages;
  readonly #prose: Prose;
  readonly #display: LayoutOptions['toolDisplay'];
  readonly #tools = new Map<string, { step: Step; page: number }>();
  readonly #hiddenTools = new Set<string>();
  #plan: { group: StepGroup; page: number } | undefined;
  #ending: Ending | undefined;
  /** Follows everything else, even text that comes late. */
  #notice: { block: Block; page: number } | undefined;
  #length = 0;
  #hasText = false;

  constructor(format: ChatFormat, { tables, toolDisplay }: LayoutOptions) {
    this.#pages = new Pages(format);
    this.#prose = new Prose(this.#pages, format.drawsTables ? 'off' : tables);
    this.#display = toolDisplay;
  }

  /** The index of the last message. A message with no blocks is not to be shown. */
  get lastIndex(): number {
    return this.#notice?.page ?? this.#pages.lastIndex;
  }

  get ending(): Ending | undefined {
    return this.#ending;
  }

  get hasText(): boolean {
    return this.#hasText;
  }

  get hasAnswer(): boolean {
    return this.#hasText || this.#tools.size > 0 || this.#plan !== undefined;
  }

  get overflowed(): boolean {
    return this.#length > REPLY_LIMIT;
  }

  add(update: Update): void {
    const known = update.kind === 'tool' && this.#tools.get(update.id);
    if (known) {
      Object.assign(known.step, step(update));
      this.#pages.touch(known.page);
    } else if (!this.overflowed) {
      this.#append(update);
      if (this.overflowed) this.#addNote(TOO_LONG);
    }
    if (this.#ending) this.#placeNotice(this.#ending);
  }

  end(ending: Ending): void {
    this.#ending = ending;
    for (const { step, page } of this.#tools.values()) {
      if (step.state === 'running') this.#pages.touch(page);
    }
    if (this.#plan) this.#pages.touch(this.#plan.page);
    this.#placeNotice(ending);
  }

  /** The messages that may have changed since the last call. */
  takeChanged(): Set<number> {
    return this.#pages.takeChanged();
  }

  blocks(index: number): Block[] {
    const blocks = (this.#pages.all[index]?.items ?? []).flatMap((item, position) =>
      item.kind === 'steps' ? this.#stepBlocks(item, position) : [item],
    );
    const prose = index === this.#pages.lastIndex && this.#prose.preview(Boolean(this.#ending));
    if (prose) blocks.push(prose);
    if (this.#notice?.page === index) blocks.push(this.#notice.block);
    return blocks;
  }

  #append(update: Update): void {
    switch (update.kind) {
      case 'text':
        this.#prose.write(update.text.slice(0, REPLY_LIMIT - this.#length));
        this.#hasText ||= /\S/.test(update.text);
        this.#length += update.text.length;
        return;
      case 'tool':
        return this.#addTool(update.id, step(update));
      case 'plan':
        return this.#setPlan(update.entries.map(step));
      case 'note':
        this.#addNote(update.text.slice(0, REPLY_LIMIT - this.#length));
        this.#length += update.text.length;
        return;
      case 'break':
        this.#prose.end();
        return this.#pages.close();
      case 'thought':
        return;
    }
  }

  #addTool(id: string, added: Step): void {
    if (this.#display === 'none') {
      // What is said before and after a hidden tool call must not run together.
      if (!this.#hiddenTools.has(id)) this.#prose.end();
      this.#hiddenTools.add(id);
      return;
    }
    this.#prose.end();
    const pages = this.#pages;
    const last = pages.last.items.at(-1);
    const joins =
      this.#display === 'compact' &&
      last?.kind === 'steps' &&
      last !== this.#plan?.group &&
      (last.lines < COMPACT_LINES ? pages.extend(last) : pages.hasRoom(0, 0));
    if (joins) last.steps.push(added);
    else pages.addGroup({ kind: 'steps', steps: [added], lines: 1 });
    pages.touch();
    this.#tools.set(id, { step: added, page: pages.lastIndex });
    this.#length += added.title.length;
  }

  #setPlan(steps: Step[]): void {
    if (this.#display === 'none' || steps.length === 0) return;
    if (!this.#plan) {
      const { format, lineSize } = this.#pages;
      const most = Math.min(format.maxBlocks, Math.floor(format.capacity / lineSize));
      const lines = Math.min(PLAN_LINES[this.#display], most);
      const group: StepGroup = { kind: 'steps', steps, lines };
      this.#prose.end();
      this.#pages.addGroup(group);
      this.#plan = { group, page: this.#pages.lastIndex };
    }
    this.#plan.group.steps = steps;
    this.#pages.touch(this.#plan.page);
  }

  #addNote(note: string): void {
    this.#prose.end();
    let rest = note.trim().toWellFormed();
    while (rest) {
      const start = rest.slice(0, this.#pages.format.capacity + 2);
      const length = fittingLength(start, (text) => this.#fitsAlone(text));
      const text = start.slice(0, graphemeStart(start, length) || Math.max(length, 1));
      this.#pages.addBlock({ kind: 'note', text: text.toWellFormed() });
      rest = rest.slice(text.length).trimStart();
    }
  }

  #placeNotice(ending: Ending): void {
    const pages = this.#pages;
    this.#prose.flow();
    pages.touch();
    if (this.#notice) pages.touch(this.#notice.page);
    this.#notice = undefined;
    const words = endingNotice(ending, this.hasAnswer);
    if (words === undefined) return;

    const text = clip(words.toWellFormed(), (start) => this.#fitsAlone(start));
    const block: Block = { kind: 'note', text };
    const added = [this.#prose.preview(true), block].filter((each) => each !== undefined);
    const size = added.reduce((sum, each) => sum + pages.format.measure(each), 0);
    this.#notice = { block, page: pages.lastIndex + (pages.hasRoom(size, added.length) ? 0 : 1) };
    pages.touch(this.#notice.page);
  }

  #fitsAlone(note: string): boolean {
    const { format } = this.#pages;
    return format.measure({ kind: 'note', text: note }) <= format.capacity;
  }

  #stepBlocks({ steps, lines }: StepGroup, position: number): Block[] {
    const { format, lineSize } = this.#pages;
    // Nothing runs once the turn is over, and nothing is called done that the agent did not.
    const unfinished = this.#ending?.kind === 'finished' ? 'pending' : 'failed';
    const shown = steps.map((each): Step =>
      this.#ending && each.state === 'running' ? { ...each, state: unfinished } : each,
    );
    // Ids go by place, so that a platform that updates steps by id never has to remove one.
    return fold(shown, lines).map((each, line) =>
      stepBlock(format, lineSize, `step-${position}-${line}`, each),
    );
  }
}
