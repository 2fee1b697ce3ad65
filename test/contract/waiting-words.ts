import type { Thread } from '../support/conversation.ts';

/** A line of script that calls one of longthread's tools. */
export const call = (tool: string, input: object) => `!call ${tool} ${JSON.stringify(input)}`;

export const wakeMe = (delay: string, note: string) => call('wake_me', { delay, note });

/** Each block with this tag that the thread's agent has been sent. */
export function blocksTagged(thread: Thread, tag: string): string[] {
  return thread
    .prompts()
    .flatMap(({ blocks }) => blocks.flatMap((block) => ('text' in block ? block.text : [])))
    .filter((text) => text.startsWith(`<${tag}`));
}

/** Waits until the turn has ended, whatever cards stay open. */
export async function turnEnds(thread: Thread, lastWords: string | RegExp): Promise<void> {
  await thread.shows(lastWords);
  const isOver = () => thread.botMessages().every(({ buttons }) => !buttons.includes('Stop'));
  await thread.until('the end of the turn', isOver);
}

/** Turns run in order, so anything that was owed has shown by the time of this answer. */
export async function flush(thread: Thread): Promise<string> {
  thread.say('anything else?');
  await thread.shows('echo: anything else?');
  return thread.settled();
}

/** The URL that `wait_for_event` has given the agent. */
export async function eventUrl(thread: Thread): Promise<string> {
  await turnEnds(thread, 'Hand it on');
  return /http:\/\/127\.0\.0\.1:\d+\/events\/[\w%./-]+/.exec(thread.botTexts().join('\n'))![0];
}
