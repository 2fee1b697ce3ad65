import type { Hono } from 'hono';
import type { Logger } from 'pino';
import type { Chat } from '../../chat/chat.ts';
import type { Listener } from '../../chat/listener.ts';
import { WebChat } from './chat.ts';
import { WebListener } from './listener.ts';
import { admin } from './places.ts';
import { chatRoutes } from './routes.ts';
import { Store } from './store.ts';

export interface WebOptions {
  stateDir: string;
  /** What the agent and the thread call the admin. */
  userName: string;
}

/** The parts of the browser chat, which share one store. */
export function openWeb(
  { stateDir, userName }: WebOptions,
  log: Logger,
): Disposable & { chat: Chat; listener: Listener; routes: Hono } {
  const store = new Store(stateDir);
  const person = admin(userName);
  const listener = new WebListener(store, person, log);
  return {
    chat: new WebChat(store, person),
    listener,
    routes: chatRoutes(store, listener),
    [Symbol.dispose]: () => store[Symbol.dispose](),
  };
}
