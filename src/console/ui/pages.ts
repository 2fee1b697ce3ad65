import type { FunctionComponent } from 'preact';
import { ChatPage } from './chat/page.tsx';
import type { IconName } from './design/icon.tsx';

export interface Page {
  /** Its address is `#/<name>`, and it is shown if the server has an API of this name. */
  name: string;
  label: string;
  icon: IconName;
  /** `path` is the rest of the address, split at slashes. */
  View: FunctionComponent<{ path: string[] }>;
}

export const PAGES: Page[] = [{ name: 'chat', label: 'Chat', icon: 'chat', View: ChatPage }];
