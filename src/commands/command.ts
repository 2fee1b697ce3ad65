import type { Logger } from 'pino';
import type { Chat } from '../chat/chat.ts';
import type { CommandEvent, ResponseExtras, Sender } from '../chat/events.ts';
import type { CommandListing } from '../chat/listener.ts';
import type { Mention, ThreadRef } from '../chat/places.ts';
import type { Post } from '../chat/post.ts';
import type { Mask } from '../config/mask.ts';
import type { AccessSettings, Settings } from '../config/settings.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import type { Projects } from '../temporal/projects.ts';
import type { TemporalAccess, Threads } from '../temporal/threads.ts';

/** Who may do something, by the access rule. Approvers and admins are always people. */
export type Role = 'prompter' | 'approver' | 'admin';

/** What a command can reach, on the platform where it was used. */
export interface Services {
  platform: string;
  chat: Chat;
  threads: Threads;
  temporal: TemporalAccess;
  /** The address of Temporal's UI, where we know it. */
  temporalUi: string | undefined;
  settings: Settings;
  rules: ThreadRules;
  signingKey: string;
  mask: Mask;
  log: Logger;
}

/** The same, with what only that platform's gateway has. */
export interface GatewayServices extends Services {
  access: AccessSettings;
  projects: Projects;
}

/** Shown only to the person who asked. */
export type Answer = Post & ResponseExtras;

/** One use of a command or a button, on any platform. `rules` are those of its channel. */
export interface Call extends GatewayServices {
  eventId: string;
  at: number;
  sender: Sender;
  /** The thread or, at channel level, the channel itself. */
  place: ThreadRef;
  /** Absent at channel level. */
  thread: ThreadRef | undefined;
  server: CommandEvent['server'];
  /** A command's options, by name. What a click picked or typed is under `value`. */
  input: Record<string, string | undefined>;
  mentions: Mention[];
  /** Sends a further answer when slow work ends. The thread's next event does not wait for it. */
  followUp: (answer: Promise<Answer | undefined>) => void;
}

/** Something that a person can ask of the bridge itself. */
export interface Action {
  role: Role;
  /** It counts towards the sender's limit of prompts. */
  prompts?: boolean;
  /** It works in a DM even where DMs are off. */
  worksInAnyDm?: boolean;
  /** For people who are listed by name, it works in a channel that is not allowed. */
  worksInAnyChannel?: boolean;
  run(call: Call): Promise<Answer | undefined>;
}

export interface Command extends Action, CommandListing {
  /** The command's own `run` is for when none of these is named. */
  subcommands?: readonly Command[];
  /** Reads text that was typed after the name, where `name:value` pairs are not natural enough. */
  parse?(text: string, mentions: Mention[]): Record<string, string>;
}

/** Commands that belong together, with their buttons by the first word of the button's id. */
export interface Feature {
  commands: Command[];
  buttons?: Record<string, (words: string[]) => Action>;
}
