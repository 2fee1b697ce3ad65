import { plain } from '../../chat/post.ts';
import { rulesIn, type Project } from '../../contracts/project.ts';
import type { Call, Command } from '../command.ts';

export const LIST: Command = {
  name: 'list',
  description: 'List the open projects.',
  role: 'prompter',
  async run(call) {
    const { projects } = call;
    await projects.refresh();
    const lines = [
      ...(await Promise.all(projects.all().map((project) => describe(call, project)))),
      ...projects.hub.state.openings.map(({ name }) => `${name}: being opened`),
    ];
    return plain(
      lines.toSorted().join('\n') || 'No project is open. /project open NAME opens one.',
    );
  },
};

async function describe({ chat, settings, rules, place }: Call, project: Project): Promise<string> {
  const { name, host, channelId } = project;
  const { agent } = rulesIn(project, { ...rules, agent: settings.default_agent });
  const facts = [agent, `files on ${host}`];
  if (channelId === place.channelId) facts.push('this channel');
  else if (chat.hub && !(await chat.hub.channelExists(channelId))) {
    facts.push('its channel was deleted: open it again, or close it');
  }
  return `${name}: ${facts.join(', ')}`;
}
