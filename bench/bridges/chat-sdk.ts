// Vercel's Chat SDK in front of the same warm agent as the floor: as it ships, or `tuned`.
import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { createMemoryState } from '@chat-adapter/state-memory';
import { Chat } from 'chat';
import { startAgent } from './agent-client.ts';
import { readSetup, WRITE_EVERY_MS } from './setup.ts';

const DAY_MS = 24 * 60 * 60_000;
const { platform, settings, botId, agent: command, variant } = readSetup();
const tuned = variant === 'tuned';
/** No placeholder, and writes as often as the platform allows. */
const TUNING = {
  fallbackStreamingPlaceholderText: null,
  streamingUpdateIntervalMs: WRITE_EVERY_MS[platform],
};
// It starts while the platform connects, and nothing waits for it until a prompt comes.
const starting = startAgent(command);

async function reply(thread: any, message: { text: string }): Promise<void> {
  const agent = await starting;
  const text = new PassThrough({ objectMode: true });
  const hearer = { onText: (more: string) => void text.write(more) };
  await Promise.all([
    agent.prompt(thread.id, message.text, hearer).finally(() => text.end()),
    thread.post(text[Symbol.asyncIterator]()),
  ]);
}

async function start(adapters: any): Promise<void> {
  const chat = new Chat({
    userName: 'bot',
    adapters,
    state: createMemoryState(),
    logger: 'error',
    ...(tuned && TUNING),
  });
  chat.onNewMention(async (thread, message) => {
    await thread.subscribe();
    await reply(thread, message);
  });
  chat.onSubscribedMessage(reply);
  await chat.initialize();
}

async function startSlack(): Promise<void> {
  const { createSlackAdapter } = await import('@chat-adapter/slack');
  const slack = createSlackAdapter({
    mode: 'socket',
    botToken: settings.bot_token,
    appToken: settings.app_token,
    apiUrl: settings.api_url,
    ...(tuned && { nativeStreaming: false }),
  });
  await start({ slack });
}

async function startDiscord(): Promise<void> {
  const { createDiscordAdapter } = await import('@chat-adapter/discord');
  // The adapter's gateway listener takes no address, so discord.js's default is set instead.
  const { DefaultRestOptions } = await import('discord.js');
  Object.assign(DefaultRestOptions, { api: settings.api_url });
  // Its log is the only sign that the listener has connected.
  const log = new EventTarget();
  const logger = {
    child: () => logger,
    debug() {},
    info: (line: string) => void log.dispatchEvent(new Event(line)),
    warn: console.error,
    error: console.error,
  };
  const discord = createDiscordAdapter({
    botToken: settings.bot_token,
    applicationId: botId,
    publicKey: '0'.repeat(64),
    apiUrl: `${settings.api_url}/v10`,
    logger,
  });
  await start({ discord });
  await Promise.all([
    once(log, 'Discord Gateway connected'),
    discord.startGatewayListener({ waitUntil() {} }, DAY_MS),
  ]);
}

process.on('SIGTERM', () => process.exit(0));
await (platform === 'slack' ? startSlack() : startDiscord());
console.log('Ready.');
