import { expect } from '@jest/globals';
import { gate, type Promises } from './contract.ts';

export function replies(promises: Promises): void {
  promises(
    'a long reply grows into further messages while it streams, and is whole',
    async (room) => {
      const { line, open } = gate(room);
      const thread = room.mention(`!stream 14000 500 10\n${line}\n!say the end`);
      await thread.until('a second message', () => thread.botMessages().length > 1);
      open();
      await thread.shows('the end');
      const words = (await thread.settled()).match(/w\d+(?= |\n)/g)!.slice(0, -1);
      expect(words.length).toBeGreaterThan(2500);
      expect(words).toEqual(words.map((_, index) => `w${index + 1}`));
    },
  );

  promises('a code block that is split stays a code block in each message', async (room) => {
    const lines = Array.from({ length: 130 }, (_, index) => `line${index}(${'👨‍💻'.repeat(18)});`);
    const thread = room.mention(`!say \`\`\`js\\n${lines.join('\\n')}\\n\`\`\`\n!say the end`);
    await thread.shows('the end');
    expect((await thread.settled()).match(/^line.*$/gm)).toEqual(lines);
    const withCode = thread.botTexts().filter((text) => text.includes('line'));
    expect(withCode.length).toBeGreaterThan(1);
    for (const text of withCode) expect(text.match(/^```.*/gm)).toEqual(['```js', '```']);
  });

  promises('the plan and tool calls show with their state, between the text', async (room) => {
    const { line, open } = gate(room, '!busy');
    const thread = room.mention(
      `!plan Look|Mend\n!say first\n!tool read notes.md\n${line}\n!say last`,
    );
    const title = line.split(' ')[1]!;
    const stateOf = (step: string) =>
      new RegExp(`^(.+) \\W*${step}`, 'm').exec(thread.botTexts().join('\n'))?.[1];
    await thread.shows(title);
    const running = stateOf(title);
    open();
    await thread.shows('last');
    expect(await thread.settled()).toMatch(/Look.*Mend.*first.*notes\.md.*last/s);
    expect(stateOf(title)).toBe(stateOf('notes'));
    expect(stateOf(title)).not.toBe(running);
  });

  promises('an empty answer, a refusal and a token limit are said in words', async (room) => {
    const thread = room.mention('!think');
    await thread.shows('The agent gave no answer');
    thread.say('!stop-reason refusal');
    await thread.shows('The agent refused');
    thread.say('!say half\n!stop-reason max_tokens');
    await thread.shows(/half.*token limit/s);
  });

  promises('nothing that the agent writes pings anyone', async (room) => {
    // In octal, so that the prompt itself holds no mention.
    const markup = `@everyone @here <!channel> ${room.chat.mention(room.users.bob)} the end`;
    const octal = markup.replaceAll(
      /[<@]/g,
      (sign) => `\\${sign.charCodeAt(0).toString(8).padStart(3, '0')}`,
    );
    const thread = room.mention(`!tool other tell @everyone\n!sh printf '${octal}'`);
    await thread.shows('the end');
    expect(await thread.settled()).toContain('@everyone @here');
    expect(thread.botMessages().flatMap(({ pinged }) => pinged)).toEqual([]);
  });

  promises(
    'a crash or a login error is told with its cause, and the next message works',
    async (room) => {
      const thread = room.mention('!stdout not JSON\\n\n!say unharmed\n!crash out of cheese');
      await thread.shows(/unharmed.*out of cheese/s);
      thread.say('!error {"code":-32000,"message":"Authentication required"}');
      await thread.shows(/log(ged)? ?in/i);
      thread.say('!history');
      await thread.shows('history: !stdout');
      expect(await thread.settled()).not.toMatch(/^\s+at /m);
    },
  );
}
