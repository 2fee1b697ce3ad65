import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, test } from '@jest/globals';
import { CAPABILITIES, Room, startBridge } from '../support/conversation.ts';
import type {
  AnyPlatform,
  Bridge,
  BridgeOptions,
  Capability,
  Thread,
} from '../support/conversation.ts';

const TIMEOUT_MS = 240_000;
const ALL = Object.keys(CAPABILITIES) as AnyPlatform[];

type Declare = (title: string, conversation: (room: Room) => Promise<void>) => void;

/** Declares one test for each platform. A conversation never learns which one it is on. */
export type Promises = Declare & {
  /** The same, for the platforms that have all of these. */
  needing: (...needs: Capability[]) => Declare;
};

/**
 * Starts one longthread for all platforms and all of a file's tests, which then run side by side
 * unless `inTurn` is set. With `bothChannels`, they spread over two channels, as posts are limited
 * by channel.
 */
export function contract(
  options: BridgeOptions & { inTurn?: boolean; bothChannels?: boolean },
): Promises {
  let bridge: Bridge;
  beforeAll(
    async () => void (bridge = await startBridge({ platforms: ALL, ...options })),
    TIMEOUT_MS,
  );
  afterAll(() => bridge?.[Symbol.asyncDispose]());

  let declared = 0;
  const needing: Promises['needing'] =
    (...needs) =>
    (title, conversation) => {
      const able = (options.platforms ?? ALL).filter((platform) =>
        needs.every((need) => CAPABILITIES[platform].includes(need)),
      );
      const usesOther = options.bothChannels && declared++ % 2 === 1;
      (options.inTurn ? test : test.concurrent).each(able)(
        `${title} (%s)`,
        (platform) => {
          const room = new Room(bridge.on(platform).chat, bridge.agent, bridge.longthread);
          if (usesOther) room.channel = room.chat.channels.other;
          return conversation(room);
        },
        TIMEOUT_MS,
      );
    };
  return Object.assign(needing(), { needing });
}

/** A line of script that holds the agent until `open` is called. */
export function gate({ agent }: Room, verb = '!gate') {
  const name = randomUUID();
  return { line: `${verb} ${name}`, open: () => agent.open(name) };
}

/** Starts a thread whose first turn runs until `finish` is called. */
export async function busyThread(room: Room) {
  const { line, open } = gate(room);
  const thread = room.mention(`!say started\n${line}\n!say finished`);
  await thread.shows('started');
  return { thread, finish: open };
}

/** The text of each prompt that the agent got. */
export function heard(thread: Thread): string[] {
  return thread.prompts().map(({ text }) => text);
}

/** The text of each block of the agent's latest prompt. */
export function lastBlocks(thread: Thread): string[] {
  return (thread.prompts().at(-1)?.blocks ?? []).map((block) =>
    'text' in block ? block.text : '',
  );
}

/** Events of one thread are taken in order, so this answer shows that all before it are in. */
export function allTaken(thread: Thread, room: Room): Promise<unknown> {
  const { id } = thread.mention('/deny');
  const isTaken = () => room.longthread.log.some(({ event }) => event?.includes(id));
  return thread.until('the gateway to catch up', isTaken);
}
