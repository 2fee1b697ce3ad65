import { chain, createMask, type Mask } from '../config/mask.ts';

/** The host's mask, with secrets that live only as long as one process. */
export function alsoMasking(host: Mask, secrets: string[]): Mask {
  // The host's goes first, so that no token shape takes a part of one of its values.
  const own = createMask(secrets);
  return {
    text: (text) => own.text(host.text(text)),
    stream: () => chain(host.stream(), own.stream()),
  };
}
