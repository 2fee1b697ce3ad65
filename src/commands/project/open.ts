import { plain } from '../../chat/post.ts';
import { SAFE_NAME, SAFE_NAME_ADVICE } from '../../config/fields.ts';
import { gitUrlRefusal } from '../../contracts/git-url.ts';
import { isSameSection, type Opening } from '../../contracts/hub.ts';
import type { Answer, Call, Command } from '../command.ts';
import { typedOptions } from '../typed-options.ts';
import { finishOpening } from './opening.ts';

const HOST_NAME = /^[\w.-]{1,200}$/;

const OPTIONS = [
  { name: 'name', description: 'The name of its folder', type: 'text', required: true },
  { name: 'url', description: 'A git repository to clone', type: 'text' },
  { name: 'host', description: 'With several workers: the one that keeps the files', type: 'text' },
] as const;

export const OPEN: Command = {
  name: 'open',
  description: 'Open a project: a new folder, an existing one, or a clone. For admins.',
  options: OPTIONS,
  role: 'admin',
  parse(text) {
    const { name: words = '', ...named } = typedOptions(text, OPTIONS);
    const [, name = words, url = ''] = /^(\S+)\s+(\S*[:/]\S*)$/.exec(words) ?? [];
    return { name, url, ...named };
  },
  async run(call) {
    const { projects, eventId, at, sender, place, input, chat } = call;
    const [name, gitUrl, host] = OPTIONS.map((option) => input[option.name]?.trim() || undefined);
    if (!name) {
      return plain(
        'Give the project a name: /project open NAME, and a git URL to clone if you like.',
      );
    }
    if (!SAFE_NAME.test(name)) return plain(`A project's name ${SAFE_NAME_ADVICE}`);
    if (host && !HOST_NAME.test(host)) {
      return plain("That is not a host's name. A worker prints its own as it starts.");
    }
    const refusal = gitUrl && gitUrlRefusal(gitUrl);
    if (refusal) return plain(refusal);
    await projects.refresh();
    if (projects.hub.hasSeen(eventId)) return undefined;

    const section = projects.sectionAt(place.channelId);
    if (chat.hub && !section) {
      return plain("Run that in an agent's #bot-commands. /install makes those.");
    }
    if (place.isDirect) return plain('A DM cannot be a project. Run that in a channel.');
    const opening: Opening = {
      eventId,
      at,
      userId: sender.id,
      askedIn: place.channelId,
      name,
      gitUrl,
      host,
      section: section && { serverId: section.serverId, agent: section.agent },
    };
    const obstacle = await obstacleTo(call, opening);
    if (obstacle) return plain(obstacle);

    await projects.hub.change(eventId, { kind: 'began', opening });
    call.followUp(finish(call, opening));
    return gitUrl ? plain(`Cloning ${name}. I will say when it is ready.`) : undefined;
  },
};

async function finish(call: Call, opening: Opening): Promise<Answer> {
  try {
    return plain((await finishOpening(call, opening)).text);
  } catch (error) {
    if (!call.temporal.closing.aborted) throw error;
    return plain(`I am stopping, and will finish opening ${opening.name} when I am back.`);
  }
}

/** A project whose channel was deleted is not in the way: it gets a new one. */
async function obstacleTo({ projects, chat }: Call, opening: Opening): Promise<string | undefined> {
  const { name, section, askedIn } = opening;
  const isRival = (other: Pick<Opening, 'name' | 'section'>, channelId: string): boolean =>
    section ? other.name === name && isSameSection(other.section, section) : channelId === askedIn;

  const busy = projects.hub.state.openings.find((other) => isRival(other, other.askedIn));
  if (busy) return `${busy.name} is still being opened. I will say when it is ready.`;
  const open = projects.all().find((other) => isRival(other, other.channelId));
  if (!open) return undefined;
  if (!chat.hub) {
    return `This channel is already the project ${open.name}. /project close frees it.`;
  }
  const hasChannel = await chat.hub.channelExists(open.channelId);
  return hasChannel ? `${name} is already open in this category.` : undefined;
}
