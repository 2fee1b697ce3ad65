import type { Mask, MaskStream } from '../config/mask.ts';

/** An answer's text on its way through the mask. No character of it comes out twice. */
export class AnswerText {
  readonly #stream: MaskStream;
  /** What has been shown although the mask still holds it. */
  #ahead = '';

  constructor(mask: Mask) {
    this.#stream = mask.stream();
  }

  push(chunk: string): string {
    return this.#unshown(this.#stream.push(chunk));
  }

  flush(): string {
    return this.#unshown(this.#stream.flush());
  }

  /** The held end of the text, if it is harmless. Should a secret follow, its rest is masked. */
  catchUp(): string {
    const early = this.#stream.peek()?.slice(this.#ahead.length) ?? '';
    this.#ahead += early;
    return early;
  }

  #unshown(released: string): string {
    const ahead = this.#ahead;
    let same = 0;
    while (same < ahead.length && ahead[same] === released[same]) same++;
    // Where the two differ, a secret has been masked.
    this.#ahead = same === released.length ? ahead.slice(same) : '';
    return released.slice(same);
  }
}
