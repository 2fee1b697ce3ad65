import { wait } from '../chat/wait.ts';
import { HUB, hubWorkflowId } from '../contracts/hub.ts';
import type { HubChange, HubSection, HubState } from '../contracts/hub.ts';
import { PROJECT, projectWorkflowId, rulesIn } from '../contracts/project.ts';
import type { Project, ProjectChange } from '../contracts/project.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import { LedgerCopy } from './ledger.ts';
import type { TemporalAccess } from './threads.ts';

/** In a rollout, the old gateway may still take commands while the new one is this young. */
const OVERLAP_MS = 120_000;
const OVERLAP_REFRESH_MS = 2_000;
const REFRESH_MS = 30_000;

/** A platform's projects and sections. They are kept in memory, so that no message waits for them. */
export class Projects {
  readonly hub: LedgerCopy<HubState, HubChange>;
  readonly #access: TemporalAccess;
  readonly #platform: string;
  readonly #channels = new Map<string, LedgerCopy<Project | null, ProjectChange>>();

  constructor(access: TemporalAccess, platform: string) {
    this.#access = access;
    this.#platform = platform;
    this.hub = new LedgerCopy(access, HUB, hubWorkflowId(access.bot, platform));
  }

  async refresh(): Promise<void> {
    await this.hub.refresh();
    await Promise.all(this.hub.state.channels.map(({ id }) => this.ledgerOf(id).refresh()));
  }

  /** Learns of what another gateway changes, until `stopped` aborts. */
  async keepFresh(stopped: AbortSignal): Promise<void> {
    const calmAt = Date.now() + OVERLAP_MS;
    for (;;) {
      await wait(Date.now() < calmAt ? OVERLAP_REFRESH_MS : REFRESH_MS, stopped);
      if (stopped.aborted) return;
      await this.refresh().catch((err: unknown) => {
        if (!stopped.aborted) this.#access.log.warn({ err }, 'Could not read the projects');
      });
    }
  }

  ledgerOf(channelId: string): LedgerCopy<Project | null, ProjectChange> {
    const id = projectWorkflowId(this.#access.bot, this.#platform, channelId);
    return this.#channels.getOrInsertComputed(
      channelId,
      () => new LedgerCopy(this.#access, PROJECT, id),
    );
  }

  /** The channel is listed first, so that there is never a project that a gateway cannot find. */
  async open(eventId: string, project: Project): Promise<void> {
    const channel = { id: project.channelId, serverId: project.section?.serverId };
    await this.hub.change(`${eventId}:listed`, { kind: 'listed', channel });
    await this.ledgerOf(channel.id).change(eventId, { kind: 'open', project });
  }

  in(channelId: string): Project | undefined {
    return this.#channels.get(channelId)?.state ?? undefined;
  }

  all(): Project[] {
    return this.hub.state.channels.flatMap(({ id }) => this.in(id) ?? []);
  }

  /** The section whose `#bot-commands` this is. */
  sectionAt(channelId: string): HubSection | undefined {
    return this.hub.state.sections.find(({ commandsChannelId }) => commandsChannelId === channelId);
  }

  /** The rules of a thread in this channel, given those of its platform. */
  rulesAt(channelId: string, rules: ThreadRules): ThreadRules {
    const project = this.in(channelId);
    if (project) return rulesIn(project, rules);
    return { ...rules, agent: this.sectionAt(channelId)?.agent ?? rules.agent };
  }

  /** The channels that `/install` and `/project open` made. */
  madeChannels(): Set<string> {
    const { sections, channels } = this.hub.state;
    return new Set([
      ...sections.map(({ commandsChannelId }) => commandsChannelId),
      ...channels.filter(({ serverId }) => serverId).map(({ id }) => id),
    ]);
  }

  /** Who installed the hub that this channel is part of. Undefined if we did not make it. */
  installersAt(channelId: string): string[] | undefined {
    const { sections, channels } = this.hub.state;
    const made = this.sectionAt(channelId) ?? channels.find(({ id }) => id === channelId);
    if (!made?.serverId) return undefined;
    return sections.flatMap(({ serverId, installers }) =>
      serverId === made.serverId ? installers : [],
    );
  }
}
