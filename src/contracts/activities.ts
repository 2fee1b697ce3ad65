import type { MessageRef, ThreadRef } from '../chat/places.ts';
import type { Post } from '../chat/post.ts';
import type { Finding, HostInquiry } from './inquiry.ts';
import type { ProjectBrief } from './project-brief.ts';
import type { Progress, TurnOrder, TurnReport } from './turn.ts';

/** On the shared queue. Each is safe to repeat, and gives up quietly if the chat refuses. */
export interface ChatActivities {
  openThread(thread: ThreadRef, title: string): Promise<void>;
  renameThread(thread: ThreadRef, title: string): Promise<void>;
  /** Returns the message's id, or nothing if it cannot be posted. */
  post(thread: ThreadRef, key: string, post: Post): Promise<string | undefined>;
  edit(thread: ThreadRef, messageId: string, post: Post): Promise<void>;
  setReaction(thread: ThreadRef, message: MessageRef, emoji: string, on: boolean): Promise<void>;
}

/** On the shared queue. */
export interface PlacementActivities {
  /** The name of the host that runs this, or nothing if it is full and need not take the thread. */
  offerHost(platform: string, evenIfFull: boolean): Promise<string | undefined>;
  /** `runTurn`, if the worker that gets it is that host. */
  runTurnHere(order: TurnOrder, host: string): Promise<TurnReport | typeof ELSEWHERE>;
}

/** On one host's own queue. */
export interface HostActivities {
  /**
   * Starts the turn or attaches to it, and returns when it ends or has a question. The turn belongs
   * to the host: neither repeating nor cancelling this activity touches the agent.
   */
  runTurn: (order: TurnOrder) => Promise<TurnReport>;
  closeSession: (thread: ThreadRef) => Promise<void>;
  /** Ends the thread's process, and frees its worktree unless that holds work. */
  releaseWorkspace: (thread: ThreadRef, project: ProjectBrief, agent: string) => Promise<void>;
  /** Wakes the session if it sleeps. */
  inquire: (inquiry: HostInquiry) => Promise<Finding>;
  /** The project's daily budget as it is now. Nothing if the project is closed. */
  budget: (thread: ThreadRef, project: string) => Promise<{ dailyBudget?: number } | undefined>;
  progress: (turnId: string) => Promise<Progress>;
}

export const ELSEWHERE = 'elsewhere';

/** The type of the failure with which a host that shuts down lets go of an activity. */
export const HOST_LEAVING = 'HostLeaving';
