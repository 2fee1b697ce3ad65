import { MENU_OPTIONS, plain } from '../../chat/post.ts';
import type { Settings } from '../../config/settings.ts';
import type { Answer, Command } from '../command.ts';
import { NO_THREAD, signal } from '../signalling.ts';

export const USE: Command = {
  name: 'use',
  description: 'Hand this thread to another agent, with a recap.',
  options: [{ name: 'agent', description: 'Its name in the settings', type: 'text' }],
  role: 'prompter',
  async run(call) {
    const { input, settings, thread } = call;
    if (!thread) return plain(NO_THREAD);
    const typed = (input.agent ?? input.value)?.trim();
    const names = Object.keys(settings.agents);
    const agent =
      names.find((name) => name === typed) ??
      names.find((name) => name.toLowerCase() === typed?.toLowerCase());
    if (agent === undefined) return offer(settings, typed ? 'No agent has that name. ' : '');

    return signal(call, { kind: 'use', agent });
  },
};

function offer({ agents, default_agent }: Settings, preface: string): Answer {
  const all = Object.values(agents);
  if (all.length === 1) {
    return plain(
      `${preface}Only ${default_agent} is set up. Add others as [agents.<name>] in config.toml.`,
    );
  }
  const options = all
    .slice(0, MENU_OPTIONS)
    .map(({ name, preset }) => ({ value: name, label: name, description: preset?.label }));
  return {
    ...plain(`${preface}Which agent should take over?`),
    menu: { id: 'use', placeholder: 'Pick an agent', options },
  };
}
