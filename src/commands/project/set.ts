import { plain } from '../../chat/post.ts';
import { needsMention, rulesIn, type Project } from '../../contracts/project.ts';
import { prepareProject } from '../../temporal/workspaces.ts';
import type { Answer, Call, Command } from '../command.ts';
import { typedOptions } from '../typed-options.ts';
import { auditProject } from './audit.ts';
import { readWishes, SETTINGS, type Wishes } from './options.ts';

const OPTIONS = [
  ...SETTINGS.map(({ name, description, type }) => ({ name, description, type })),
  { name: 'unset', description: 'Settings to take back to their defaults', type: 'text' } as const,
];

export const SET: Command = {
  name: 'set',
  description: "Show or change the settings of this channel's project. For admins.",
  options: OPTIONS,
  role: 'admin',
  parse(text) {
    // These two take the rest of the text, so that "make mode=release" does not set the mode.
    const [, head = text, name, rest = ''] =
      /^(.*?)(?<!\S)(setup|instructions)[:=](.*)$/is.exec(text) ?? [];
    return { ...typedOptions(head, OPTIONS), ...(name && { [name.toLowerCase()]: rest }) };
  },
  async run(call) {
    const { projects, place, eventId, settings } = call;
    await projects.refresh();
    const project = projects.in(place.channelId);
    if (!project || call.at < project.openedAt) {
      return plain("Run that in a project's channel. /project list shows the projects.");
    }
    if (projects.ledgerOf(place.channelId).hasSeen(eventId)) return undefined;

    const wishes = readWishes(call.input);
    if ('mistakes' in wishes) return refusal(wishes.mistakes.join('\n'));
    const { values, unset } = wishes;
    if (Object.keys(values).length + unset.length === 0) return show(call, project, 'Settings of');
    if (values.agent !== undefined && !Object.hasOwn(settings.agents, values.agent)) {
      return refusal(`agent must be one of: ${Object.keys(settings.agents).join(', ')}.`);
    }
    if (values.subfolder === undefined && !values.worktrees) return change(call, project, wishes);
    call.followUp(changeOnceChecked(call, project, wishes));
    return undefined;
  },
};

/** Only the project's host can tell whether these fit its files. */
async function changeOnceChecked(call: Call, project: Project, wishes: Wishes): Promise<Answer> {
  const { home, host } = project;
  const { subfolder, worktrees } = wishes.values;
  const files = await prepareProject(call.temporal, { home, host, subfolder, mustExist: true });
  if (!files.ok) return refusal(files.reason);
  if (worktrees && !files.isGit) {
    return refusal('Worktrees need a git repository, and this project is none.');
  }
  return change(call, project, wishes);
}

async function change(call: Call, before: Project, { values, unset }: Wishes): Promise<Answer> {
  const { projects, eventId, at, sender, log } = call;
  const agent = unset.includes('agent') ? undefined : (values.agent ?? before.settings.agent);
  // One agent's models and modes mean nothing to another.
  const isHandedOver = agentOf(call, before) !== agentOf(call, { ...before, settings: { agent } });
  const stale = (['model', 'mode'] as const).filter(
    (key) => isHandedOver && key in before.settings && !(key in values),
  );
  const gone = [...unset, ...stale];
  const ledger = projects.ledgerOf(before.channelId);
  await ledger.change(eventId, { kind: 'set', at, values, unset: gone });
  if (!ledger.state) return refusal('The project has just been closed.');
  const changed = { ...values, ...Object.fromEntries(gone.map((key) => [key, null])) };
  auditProject(log, { eventId, userId: sender.id }, before, changed);
  return show(call, ledger.state, 'Saved. Settings of');
}

function agentOf({ rules, settings }: Call, project: Project): string {
  return rulesIn(project, { ...rules, agent: settings.default_agent }).agent;
}

function show(call: Call, project: Project, heading: string): Answer {
  const agent = agentOf(call, project);
  const defaults: Project['settings'] = {
    agent,
    permissions: call.settings.agents[agent]?.permissions,
    worktrees: project.clonedByUs,
    mentions: needsMention(project),
  };
  const lines = SETTINGS.map(({ name, key }) => {
    const fallback = defaults[key] === undefined ? 'not set' : `${defaults[key]} (default)`;
    return `${name}: ${project.settings[key] ?? fallback}`;
  });
  return plain(call.mask.text([`${heading} ${project.name}:`, ...lines].join('\n')));
}

function refusal(reason: string): Answer {
  return plain(`Nothing was changed. ${reason}`);
}
