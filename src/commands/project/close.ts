import { plain } from '../../chat/post.ts';
import { isSameSection } from '../../contracts/hub.ts';
import type { Project } from '../../contracts/project.ts';
import type { Call, Command } from '../command.ts';
import { auditProject } from './audit.ts';

export const CLOSE: Command = {
  name: 'close',
  description: 'Close a project. Its files and its channel stay. For admins.',
  options: [{ name: 'name', description: "Which one, if not this channel's", type: 'text' }],
  role: 'admin',
  async run(call) {
    const { projects, eventId, sender, log } = call;
    await projects.refresh();
    const { channels } = projects.hub.state;
    if (channels.some(({ id }) => projects.ledgerOf(id).hasSeen(eventId))) return undefined;

    const [project, another] = meant(call);
    if (!project) {
      return plain(
        "No such project is open. Run that in a project's channel, or give a name from /project list.",
      );
    }
    if (another) {
      return plain('Several projects have that name. Run that in the channel of the one to close.');
    }
    await projects.ledgerOf(project.channelId).change(eventId, { kind: 'close' });
    auditProject(log, { eventId, userId: sender.id }, project, { open: false });
    return plain(
      `Closed ${project.name}. Its files are untouched, and its channel is now an ordinary one.`,
    );
  },
};

/** Of several with the name, the one of this channel or category. */
function meant({ projects, place, input, at }: Call): Project[] {
  const name = input.name?.trim() || projects.in(place.channelId)?.name;
  const here = projects.sectionAt(place.channelId);
  const named = projects.all().filter((project) => project.name === name && project.openedAt <= at);
  const near = named.filter(
    ({ channelId, section }) =>
      channelId === place.channelId || (here && isSameSection(section, here)),
  );
  return near.length > 0 ? near : named;
}
