import type { ThreadRef } from '../../chat/places.ts';

/** From the console's own address. */
export function linkTo({ id }: ThreadRef): string {
  return `#/chat/${id}`;
}
