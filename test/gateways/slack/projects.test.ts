import { expect, test } from '@jest/globals';
import { slackRig } from './rig.ts';

test('a file goes to its thread once, with a caption that pings nobody', async () => {
  await using rig = await slackRig();
  const file = { name: 'changes.patch', data: new Uint8Array([1, 2, 3]) };
  await rig.chat.upload(rig.thread, 'key', file, 'a <!channel> b');
  await rig.chat.upload(rig.thread, 'key', file, 'a <!channel> b');
  expect(rig.replies()).toMatchObject([
    { files: [file], pinged: [], text: expect.stringContaining('channel') },
  ]);
});

test("catching up covers projects' channels", async () => {
  await using rig = await slackRig();
  const { other } = rig.slack.channels;
  rig.slack.say('in the project', { channel: other });
  await rig.start();
  const missed = async () => {
    const batches = await Array.fromAsync(rig.listener.missed(Date.now() - 60_000, async () => []));
    return batches.flat().map(({ text }) => text);
  };
  expect(await missed()).not.toContain('in the project');
  rig.inbox.extra.add(other);
  expect(await missed()).toContain('in the project');
});

test('a file whose sharing got no answer is not shared again', async () => {
  await using rig = await slackRig();
  const file = { name: 'plot.png', data: new Uint8Array([1, 2, 3]) };
  rig.slack.fail('files.completeUploadExternal', 'lost-response');
  const upload = () => rig.chat.upload(rig.thread, 'key', file);
  await expect(upload()).rejects.toMatchObject({ kind: 'unavailable' });
  await upload();
  expect(rig.replies()).toMatchObject([{ files: [file] }]);
});
