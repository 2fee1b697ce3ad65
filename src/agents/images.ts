import type { ImageContent } from '@agentclientprotocol/sdk';
import type { Upload } from '../chat/post.ts';

/** What chats show inline. */
const EXTENSIONS = new Map([
  ['image/png', 'png'],
  ['image/jpeg', 'jpg'],
  ['image/gif', 'gif'],
  ['image/webp', 'webp'],
]);

const MOST_IMAGES = 10;

/** A turn's `number`th image as a file, unless it is empty, of another type, or one too many. */
export function uploadOf({ mimeType, data }: ImageContent, number: number): Upload | undefined {
  const extension = EXTENSIONS.get(mimeType.toLowerCase());
  if (!extension || !data || number > MOST_IMAGES) return undefined;
  return { name: `image-${number}.${extension}`, data: Buffer.from(data, 'base64') };
}
