import { readFileSync } from 'node:fs';
import { afterAll, expect, test } from '@jest/globals';
import { until } from '../support/until.ts';
import { attach, linksIn, scratch, SECRET, startSpeechServer, voiceNote } from './rig.ts';

const work = scratch();
afterAll(() => work.remove());

test('a voice message reaches the agent as words, which the thread shows', async () => {
  await using speech = await startSpeechServer();
  const stt = { ...speech.stt, api_key: 'key' };
  const voice = voiceNote(`200 {"text":" Fix the build with ${SECRET} "}`);
  const { text, notes } = await attach(work.path, [voice], { stt });
  expect(text).toContain('transcript:\nFix the build');
  expect(notes).toEqual(['🎤 Fix the build with [masked]']);
  expect(speech.requests).toMatchObject([
    { path: '/v1/audio/transcriptions', authorization: 'Bearer key', model: 'whisper' },
  ]);
  const { name, type } = speech.requests[0]!.file;
  expect([name, type]).toEqual(['voice.ogg', 'audio/ogg']);
});

test('a local server needs no key, and the transcript need not be shown', async () => {
  await using speech = await startSpeechServer();
  const stt = { ...speech.stt, echo_transcript: false };
  const { text, notes } = await attach(work.path, [voiceNote('200 {"text":"Hello"}')], { stt });
  expect(text).toContain('Hello');
  expect(notes).toEqual([]);
  expect(speech.requests[0]!.authorization).toBeUndefined();
});

test.each([
  ['hears nothing', '200 {"text":" "}', 'No words were heard'],
  ['refuses the key', '401 {}', 'HTTP 401. Check [stt] api_key.'],
  ['fails', '500 oops', 'HTTP 500'],
  ['is something else', '200 <html>', 'Check [stt] base_url.'],
  ['would get too much', 'x'.repeat(26 * 2 ** 20), 'limit of 25 MB'],
])('when the service %s, both sides are told and the file is kept', async (_, script, reason) => {
  await using speech = await startSpeechServer();
  const { text, notes, blocks } = await attach(work.path, [voiceNote(script)], { stt: speech.stt });
  expect(notes).toEqual([expect.stringContaining(reason)]);
  expect(text).toContain(reason);
  expect(readFileSync(linksIn(blocks)[0]!)).toHaveLength(script.length);
});

test('with transcription off, the sender is told, and an agent that takes audio gets it', async () => {
  const accepts = { image: true, audio: true };
  const { notes, blocks } = await attach(work.path, [voiceNote('abc')], { accepts });
  expect(notes).toEqual([expect.stringContaining('Transcription is off')]);
  expect(blocks).toContainEqual({ type: 'audio', mimeType: 'audio/ogg', data: btoa('abc') });
});

test('stopping the turn ends the wait for a transcript, without a complaint', async () => {
  await using speech = await startSpeechServer();
  const stop = new AbortController();
  const files = [voiceNote('hang'), voiceNote('hang')];
  const attached = attach(work.path, files, { stt: speech.stt, signal: stop.signal });
  await until(() => speech.requests.length > 0);
  stop.abort();
  expect(await attached).toMatchObject({ notes: [], downloads: ['voice-message.ogg'] });
});
