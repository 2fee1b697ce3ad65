/** https://discord.com/developers/docs/resources/emoji#create-application-emoji */
const SIZE = 128;

type Stroke = [x1: number, y1: number, x2: number, y2: number];

const DISC_RADIUS = 62;
/** A shell's prompt: a chevron and a cursor. */
const PROMPT: Stroke[] = [
  [36, 42, 58, 64],
  [58, 64, 36, 86],
  [70, 86, 94, 86],
];
const STROKE_RADIUS = 6;

/**
 * An agent's emoji, as a PNG: a prompt on a disc of its colour. It is drawn in pixels, because
 * attachments switch off sharp's SVG decoder for the whole process, to keep chat's files from it.
 */
export async function drawEmoji(colour: number): Promise<Buffer> {
  const ground = [colour >> 16, (colour >> 8) & 255, colour & 255];
  const ink = ground.reduce((sum, part) => sum + part) > 600 ? 0 : 255;
  const pixels = new Uint8ClampedArray(SIZE * SIZE * 4);
  for (let at = 0; at < SIZE * SIZE; at++) {
    const [x, y] = [(at % SIZE) + 0.5, Math.floor(at / SIZE) + 0.5];
    const inked = cover(STROKE_RADIUS, Math.min(...PROMPT.map((each) => distance(x, y, each))));
    const opacity = cover(DISC_RADIUS, Math.hypot(x - SIZE / 2, y - SIZE / 2));
    pixels.set([...ground.map((part) => part + (ink - part) * inked), 255 * opacity], at * 4);
  }
  const { default: sharp } = await import('sharp');
  return sharp(pixels, { raw: { width: SIZE, height: SIZE, channels: 4 } })
    .png()
    .toBuffer();
}

/** How much of a pixel lies within `radius`, so that edges are smooth. */
function cover(radius: number, away: number): number {
  return clamp(radius - away + 0.5);
}

function distance(x: number, y: number, [x1, y1, x2, y2]: Stroke): number {
  const [dx, dy] = [x2 - x1, y2 - y1];
  const along = clamp(((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy));
  return Math.hypot(x - x1 - along * dx, y - y1 - along * dy);
}

function clamp(share: number): number {
  return Math.min(1, Math.max(0, share));
}
