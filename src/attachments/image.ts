import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Attachment } from '../chat/places.ts';
import { FileError } from './file-error.ts';
import { LIMITS } from './limits.ts';

/** Bytes from a chat reach no other of libvips' decoders: https://sharp.pixelplumbing.com/api-utility#block */
const DECODERS = ['Jpeg', 'Png', 'Webp', 'Nsgif', 'Tiff', 'Heif'];

/** An SVG is not among them: an agent does better with its text. */
export function isImage({ name, contentType = '' }: Attachment): boolean {
  return (
    /^image\/(?!svg)/i.test(contentType) || /\.(jpe?g|png|webp|gif|tiff?|avif|heic)$/i.test(name)
  );
}

/** An upright JPEG that any model takes, free of metadata. The work is done on other threads. */
export async function imageBlock(data: Uint8Array): Promise<ContentBlock> {
  // Loaded on first use, as it adds to start-up time and memory.
  const { default: sharp } = await import('sharp');
  sharp.cache(false);
  sharp.block({ operation: ['VipsForeignLoad'] });
  sharp.unblock({ operation: DECODERS.map((format) => `VipsForeignLoad${format}Buffer`) });
  try {
    const jpeg = await sharp(data, { limitInputPixels: LIMITS.imagePixels, failOn: 'error' })
      .autoOrient()
      .resize(LIMITS.imageEdge, LIMITS.imageEdge, { fit: 'inside', withoutEnlargement: true })
      .flatten({ background: 'white' })
      .jpeg({ quality: 80 })
      .timeout({ seconds: LIMITS.stepSeconds })
      .toBuffer();
    return { type: 'image', mimeType: 'image/jpeg', data: jpeg.toString('base64') };
  } catch (cause) {
    const reason = String(cause).includes('pixel limit')
      ? `It is over the limit of ${LIMITS.imagePixels / 1e6} megapixels.`
      : 'It could not be read as a JPEG, PNG, WebP, GIF, TIFF or AVIF image.';
    throw new FileError(reason, { cause });
  }
}
