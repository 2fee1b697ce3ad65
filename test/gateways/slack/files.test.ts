import { expect, test } from '@jest/globals';
import { plain } from '../../../src/chat/post.ts';
import { type SlackOptions, startSlack } from '../../support/slack/simulator.ts';
import { slackRig } from './rig.ts';

const PAGE = { name: 'a.html', data: Buffer.from('<p>Mine</p>'), contentType: 'text/html' };
const CLIP = { name: 'clip.mp4', data: Buffer.of(0, 255), contentType: 'video/mp4', isVoice: true };

/** A rig in which alice has sent two files. */
async function shared(options?: SlackOptions) {
  const rig = await slackRig(options);
  await rig.start();
  rig.slack.say(`${rig.bot} look`, { files: [PAGE, CLIP] });
  const sent = await rig.event(0);
  const download = (index: number, maxBytes = 100) =>
    rig.chat.download(
      { ...sent, attachment: sent.attachments[index] },
      { maxBytes, signal: AbortSignal.timeout(30_000) },
    );
  return { ...rig, sent, download, page: rig.slack.files.stored.get(sent.attachments[0].id)! };
}

test('files come with their text, live or missed, and without their addresses', async () => {
  await using rig = await shared();
  const { text, attachments, thread } = rig.sent;
  expect(text).toBe('look');
  expect(attachments).toEqual([
    { id: 'F1', name: 'a.html', contentType: 'text/html', bytes: 11, isVoice: false },
    { id: 'F2', name: 'clip.mp4', contentType: 'video/mp4', bytes: 2, isVoice: true },
  ]);
  expect(await rig.listener.missedIn(thread, 0)).toMatchObject([{ attachments }]);
  expect(await rig.download(0)).toEqual(PAGE.data);
  expect(await rig.download(1)).toEqual(CLIP.data);
});

test('a file that is too large or deleted says so', async () => {
  await using rig = await shared();
  await expect(rig.download(0, 10)).rejects.toThrow('larger than');
  rig.slack.files.stored.clear();
  await expect(rig.download(0)).rejects.toThrow('deleted');
});

test('a missing scope names files:read', async () => {
  await using rig = await shared({ withoutScopes: ['files:read'] });
  await expect(rig.download(0)).rejects.toThrow('files:read');
});

test('a sign-in page is not the file, and the token goes to no other host', async () => {
  await using rig = await shared();
  await using elsewhere = await startSlack();
  const foreign = `${elsewhere.settings.api_url}auth.test`;
  for (const url of ['/sign/in', foreign]) {
    rig.slack.files.signInUrl = url;
    await expect(rig.download(0)).rejects.toThrow('files:read');
  }
  rig.page.wire.url_private_download = foreign;
  await expect(rig.download(0)).rejects.toThrow('not stored at Slack');
  expect(elsewhere.calls).toEqual([]);
});

test("an answer's file goes to the person's DM, and its text arrives even if the file does not", async () => {
  await using rig = await shared();
  const { slack } = rig;
  const file = { name: 'thread.txt', data: new TextEncoder().encode('wörds') };
  await rig.sent.respond(plain('Here'), { file });
  slack.files.uploadStatus = 413;
  await rig.sent.respond(plain('Again'), { file });
  expect(slack.directMessages(slack.users.alice)).toMatchObject([{ files: [file] }]);
  expect(slack.privateTexts(slack.users.alice)).toEqual([
    'Here\nI sent you thread.txt in a direct message.',
    'Again\nthread.txt could not be sent. Slack refused a file with HTTP 413.',
  ]);
  expect(slack.messages(rig.sent.thread.id)).toHaveLength(1);
});
