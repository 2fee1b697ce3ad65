import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import sharp from 'sharp';
import { PLATFORMS, startBridge, type Bridge, type Thread } from '../support/conversation.ts';
import { BINARY, imagesIn, linksIn, picture, startSpeechServer, textIn, voiceNote } from './rig.ts';

const stack = new AsyncDisposableStack();
let bridge: Bridge;

beforeAll(async () => {
  const { stt } = stack.use(await startSpeechServer());
  bridge = stack.use(await startBridge({ simulator: { rateLimits: false }, config: { stt } }));
}, 120_000);
afterAll(() => stack.disposeAsync(), 60_000);

async function blocksOf(thread: Thread, turn = 0) {
  return (await thread.until('the prompt', () => thread.prompts()[turn])).blocks;
}

describe.each(PLATFORMS)('on %s', (platform) => {
  test('each kind of file reaches the agent, and no link or token of the platform does', async () => {
    const room = bridge.on(platform);
    const files = [
      { name: 'a.png', contentType: 'image/png', data: await picture(3000, 300).png().toBuffer() },
      { name: 'message.txt', data: Buffer.from('a long paste') },
      { name: 'Image_1.html', contentType: 'text/html', data: Buffer.from('<p>a page</p>') },
      { name: 'a.zip', contentType: 'application/zip', data: BINARY },
    ];
    const blocks = await blocksOf(room.mention('look', { files }));
    expect(await sharp(imagesIn(blocks)[0]).metadata()).toMatchObject({ width: 2000 });
    expect(textIn(blocks)).toContain('a long paste');
    expect(textIn(blocks)).toContain('<p>a page</p>');
    expect(readFileSync(linksIn(blocks)[0]!)).toEqual(BINARY);
    expect(JSON.stringify(blocks)).not.toContain('http://');
    expect(JSON.stringify(blocks)).not.toContain(room.chat.settings.bot_token);
  });

  test('an image with no text is a prompt, also after it waited longer than its link lives', async () => {
    const room = bridge.on(platform);
    const thread = room.mention(`!gate ${platform}`);
    await blocksOf(thread);
    const data = await picture(8, 8).png().toBuffer();
    const message = thread.say('', { files: [{ name: 'a.png', contentType: 'image/png', data }] });
    await thread.reacts('👀', message);
    room.chat.expireLinks();
    bridge.agent.open(platform);
    expect(imagesIn(await blocksOf(thread, 1))).toHaveLength(1);
  });

  test('a voice message is transcribed, and the thread shows the words', async () => {
    const files = [voiceNote('200 {"text":"Fix the build"}')];
    const thread = bridge.on(platform).mention('', { files });
    await thread.shows('🎤 Fix the build');
    expect(textIn(await blocksOf(thread))).toContain('Fix the build');
  });

  test('a file that fails is named, and the rest of the prompt runs', async () => {
    const files = [{ name: 'big.bin', data: new Uint8Array(51 * 2 ** 20) }, voiceNote('500 no')];
    const thread = bridge.on(platform).mention('carry on', { files });
    await thread.shows('big.bin was left out. It is over the limit of 50 MB.');
    await thread.shows('voice-message.ogg was not transcribed');
    await thread.shows('echo: carry on');
    expect(textIn(await blocksOf(thread))).toContain('big.bin was left out');
  });
});
