import { ChatError } from '../../chat/chat.ts';
import type { Hub } from '../../chat/hub.ts';
import { plain } from '../../chat/post.ts';
import type { AgentSettings } from '../../config/agent.ts';
import { colourOf } from '../../config/colours.ts';
import { findSection, isSameSection } from '../../contracts/hub.ts';
import type { Answer, Call, Command } from '../command.ts';

export const INSTALL: Command = {
  name: 'install',
  description: 'Make a private category for each agent. For server administrators.',
  role: 'prompter',
  worksInAnyChannel: true,
  async run(call) {
    const { chat, server } = call;
    if (!chat.hub) {
      return plain('There is nothing to install here. /project open makes this channel a project.');
    }
    if (!server) return plain('Run /install in a channel of the server, not in a DM.');
    if (!server.isAdmin) return plain('Only an administrator of this server can run /install.');
    return install(call, chat.hub, server.id);
  },
};

async function install(call: Call, hub: Hub, serverId: string): Promise<Answer | undefined> {
  const { settings, access, projects, eventId } = call;
  const agents = Object.values(settings.agents);
  await projects.refresh();
  if (agents.every(({ name }) => projects.hub.hasSeen(`${eventId}:${name}`))) return undefined;

  const lines: string[] = [];
  for (const agent of agents) {
    try {
      lines.push(`${agent.name}: ${await installSection(call, hub, serverId, agent)}`);
    } catch (error) {
      if (!(error instanceof ChatError)) throw error;
      lines.push(`${agent.name}: not finished. ${error.message}`);
      return plain([...lines, 'Then run /install again. It keeps what is there.'].join('\n'));
    }
  }
  lines.push("Next, run /project open in an agent's #bot-commands.");
  if (access.admin_users.length + access.allowed_users.length === 0) {
    lines.push(
      'That is for admins, and there are none yet: add your id to admin_users in config.toml.',
    );
  }
  return plain(lines.join('\n'));
}

/** Returns what it made and what it found. */
async function installSection(
  { access, projects, sender, eventId, log }: Call,
  hub: Hub,
  serverId: string,
  agent: AgentSettings,
): Promise<string> {
  const { name, preset } = agent;
  const wanted = { serverId, agent: name };
  const known = findSection(projects.hub.state, wanted);
  const itsProjects = projects.all().filter((project) => isSameSection(project.section, wanted));
  // Where users are listed, an installer who has since been taken off the list must stay out.
  const installers = access.allow_all_users ? (known?.installers ?? []) : [];
  const listed = [...access.allowed_users, ...access.admin_users, ...access.approvers];
  const { section, made, kept } = await hub.install({
    serverId,
    agent: { name, label: preset?.label ?? name, colour: colourOf(agent) },
    members: [...new Set([sender.id, ...installers, ...listed])],
    known,
    projectChannelIds: itsProjects.map(({ channelId }) => channelId),
  });
  await projects.hub.change(`${eventId}:${name}`, {
    kind: 'installed',
    section: { ...section, agent: name, installers: [sender.id] },
  });
  const who = { event: eventId, user: sender.id, server: serverId };
  log.info({ audit: 'settings', ...who, agent: name, changed: { made } }, 'Section installed');
  return Object.entries({ Made: made, Kept: kept })
    .flatMap(([verb, things]) => (things.length > 0 ? `${verb} ${things.join(', ')}.` : []))
    .join(' ');
}
