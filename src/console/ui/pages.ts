import type { FunctionComponent } from 'preact';
import { AgentsPage } from './agents/page.tsx';
import { ChatPage } from './chat/page.tsx';
import type { IconName } from './design/icon.tsx';
import { ThreadsPage } from './threads/page.tsx';
import { TimersPage } from './timers/page.tsx';
import { UsagePage } from './usage/page.tsx';

export interface Page {
  /** Its address is `#/<name>`, and it is shown if the server has an API of this name. */
  name: string;
  label: string;
  icon: IconName;
  /** `path` is the rest of the address, split at slashes. */
  View: FunctionComponent<{ path: string[] }>;
}

export const PAGES: Page[] = [
  { name: 'chat', label: 'Chat', icon: 'chat', View: ChatPage },
  { name: 'threads', label: 'Threads', icon: 'list', View: ThreadsPage },
  { name: 'agents', label: 'Agents', icon: 'chip', View: AgentsPage },
  { name: 'timers', label: 'Timers', icon: 'bell', View: TimersPage },
  { name: 'usage', label: 'Usage', icon: 'chart', View: UsagePage },
];
