/**
 * Makes a server into a workplace, with a category for each agent and a channel for each project.
 * Each call is safe to repeat, and rejects with a `ChatError` that names the permission or limit.
 */
export interface Hub {
  /** Makes what is missing of one agent's section. `known` finds it again after a rename. */
  install(request: SectionRequest): Promise<{ section: Section; made: string[]; kept: string[] }>;
  /** Finds or makes a channel in a section, as private as the section is. Returns its id. */
  openChannel(section: Section, name: string): Promise<string>;
  channelExists(channelId: string): Promise<boolean>;
}

export interface SectionRequest {
  serverId: string;
  agent: { name: string; label: string; colour: number };
  /** The people who see the section, beside the bot. */
  members: string[];
  known: Section | undefined;
  /** The channels of its open projects, which may have lost their category. */
  projectChannelIds: string[];
}

export interface Section {
  serverId: string;
  categoryId: string;
  /** Its `#bot-commands`. */
  commandsChannelId: string;
}
