import { ChatError } from '../../chat/chat.ts';
import { persist } from '../../chat/persist.ts';
import { fixed, plain } from '../../chat/post.ts';
import { findSection, isSameSection, type Opening } from '../../contracts/hub.ts';
import { needsMention, type Project } from '../../contracts/project.ts';
import { prepareProject } from '../../temporal/workspaces.ts';
import type { GatewayServices } from '../command.ts';
import { auditProject } from './audit.ts';

interface Outcome {
  isOpen: boolean;
  text: string;
}

const FOLDERS = {
  made: 'in a new folder',
  reused: 'in the folder that was there',
  cloned: 'in a fresh clone',
  named: 'in the repository of that name on the host',
};

/** Takes up what an earlier gateway began. Its private answer is out of reach, so this one is public. */
export function resumeOpenings(services: GatewayServices, openings: Opening[]): void {
  for (const opening of openings) {
    finishOpening(services, opening)
      .then(({ isOpen, text }) =>
        isOpen ? undefined : say(services, opening, opening.askedIn, text),
      )
      .catch((err: unknown) => services.log.warn({ err }, `Could not open ${opening.name}`));
  }
}

/** Files first, then the channel, then the project. Each step is safe to repeat after a restart. */
export async function finishOpening(services: GatewayServices, opening: Opening): Promise<Outcome> {
  const { eventId, name } = opening;
  try {
    const result = await open(services, opening);
    if ('reason' in result) {
      return { isOpen: false, text: `${name} was not opened. ${result.reason}` };
    }
    await say(services, opening, result.project.channelId, welcome(result.project));
    const where = opening.section ? ' Its channel is in this category.' : '';
    return { isOpen: true, text: `Opened ${name}, ${result.folder}.${where}` };
  } catch (error) {
    if (!(error instanceof ChatError)) throw error;
    return { isOpen: false, text: `${name} was not opened. ${error.message}` };
  } finally {
    // During a shutdown this rejects, and so leaves the opening to the next gateway.
    await services.projects.hub.change(`${eventId}:ended`, { kind: 'ended', openingId: eventId });
  }
}

async function open(
  services: GatewayServices,
  opening: Opening,
): Promise<{ project: Project; folder: string } | { reason: string }> {
  const { temporal, projects, log } = services;
  const { eventId, at, name, section, gitUrl } = opening;
  // Either its channel was deleted, or this opening had got that far before a restart.
  const before =
    section &&
    projects.all().find((each) => each.name === name && isSameSection(each.section, section));
  const files = await prepareProject(temporal, {
    home: before?.home ?? { kind: 'either', name },
    gitUrl,
    host: opening.host ?? before?.host,
  });
  if (!files.ok) return files;

  const channelId = await channelFor(services, opening);
  if (section && projects.sectionAt(channelId)) return { reason: 'Choose another name.' };
  const { home, host, clonedByUs } = files;
  const settings = before?.settings ?? {};
  const times = { openedAt: at, listensSince: at };
  const project = { name, channelId, home, host, section, clonedByUs, settings, ...times };
  await projects.open(eventId, project);
  const holder = projects.in(channelId);
  if (holder && holder.name !== name) {
    return {
      reason: `Its channel belongs to the project ${holder.name}. Close that, or choose another name.`,
    };
  }
  if (before && before.channelId !== channelId) {
    await projects.ledgerOf(before.channelId).change(eventId, { kind: 'close' });
  }
  auditProject(log, opening, project, { open: true, home, host });
  return { project, folder: FOLDERS[files.how] };
}

async function channelFor(
  { chat: { hub }, projects, temporal }: GatewayServices,
  opening: Opening,
): Promise<string> {
  const section = findSection(projects.hub.state, opening.section);
  if (!hub || !section) return opening.askedIn;
  return persist(() => hub.openChannel(section, opening.name), temporal.closing);
}

function welcome(project: Project): string {
  const how = needsMention(project)
    ? 'Mention me to start a thread'
    : 'Each message starts a thread';
  return `This channel is now the project ${project.name}. ${how} that works in its files. /project set shows its settings.`;
}

/** The project stands whether or not this can be said. */
async function say(
  { chat, temporal, mask, log }: GatewayServices,
  { eventId }: Opening,
  channelId: string,
  text: string,
): Promise<void> {
  const draft = fixed(plain(mask.text(text)));
  const post = (): Promise<string> => chat.post(chat.channel(channelId), `open:${eventId}`, draft);
  await persist(post, temporal.closing).catch((err: unknown) => {
    log.warn({ err }, "Could not post in a project's channel");
  });
}
