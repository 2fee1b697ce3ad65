import { expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { startRig } from './rig.ts';

function toolResult(title) {
  const content = [
    { type: 'content', content: { type: 'image', mimeType: 'image/jpeg', data: 'AAAA' } },
  ];
  const call = {
    sessionUpdate: 'tool_call',
    toolCallId: title,
    title,
    status: 'completed',
    content,
  };
  return `!update ${JSON.stringify(call)}`;
}

test('images that an agent shows or draws are posted, and those that it looks at are not', async () => {
  await using rig = await startRig({ agent: { preset: PRESETS.codex } });
  const { images, text } = await rig.say(
    `${toolResult('Read')}\n!image\n${toolResult('Image generation')}`,
  );
  expect(images.map(({ name }) => name)).toEqual(['image-1.png', 'image-2.jpg']);
  expect(Buffer.from(images[0].data).toString('latin1', 1, 4)).toBe('PNG');
  expect(text).toBe('');
});

test('an image past the tenth is only mentioned', async () => {
  await using rig = await startRig();
  const { images, text } = await rig.say('!image\n'.repeat(11));
  expect([images.length, text]).toEqual([10, '(image not shown)']);
});
