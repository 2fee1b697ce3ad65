import { plain } from '../../chat/post.ts';
import { LIMITS } from '../../contracts/limits.ts';
import type { Command } from '../command.ts';
import { signal } from '../signalling.ts';

export const NOW: Command = {
  name: 'now',
  description: 'Send the waiting messages, or this text, without waiting for the turn to end.',
  options: [{ name: 'text', description: 'What to tell the agent', type: 'text' }],
  role: 'prompter',
  prompts: true,
  parse: (text) => ({ text: text.replace(/^text:\s*/, '') }),
  async run(call) {
    const { eventId, at, sender, place } = call;
    const text = call.input.text?.trim();
    if (!text) return signal(call, { kind: 'hurry' });
    if (text.length > LIMITS.promptCharacters) {
      return plain(`That was not sent: it is over ${LIMITS.promptCharacters} characters.`);
    }
    const message = { channelId: place.channelId, id: eventId };
    return signal(call, { kind: 'hurry', prompt: { message, at, sender, text, unposted: true } });
  },
};
