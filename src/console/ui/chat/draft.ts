import { useState } from 'preact/hooks';
import { LIMITS } from '../../../contracts/limits.ts';
import { UPLOAD_LIMITS } from '../../../gateways/web/wire.ts';
import { call } from '../api.ts';

interface Content {
  text: string;
  files: File[];
}

export interface Draft extends Content {
  change: (content: Partial<Content>) => void;
  /** Resolves with the message's thread. The draft is emptied only once the server has it. */
  send: () => Promise<string>;
}

/** A message that is being written. Its text outlasts a reload. */
export function useDraft(thread: string | undefined): Draft {
  const key = `longthread.draft.${thread ?? ''}`;
  const [draft, setDraft] = useState(() =>
    identified({ text: sessionStorage.getItem(key) ?? '', files: [] }),
  );
  const change = (content: Partial<Content>): void => {
    setDraft((before) => identified({ ...before, ...content }));
    if (content.text !== undefined) sessionStorage.setItem(key, content.text);
  };
  const send = async (): Promise<string> => {
    const { id, text, files } = draft;
    checkLimits(draft);
    const body = new FormData();
    body.set('id', id);
    body.set('text', text);
    if (thread) body.set('thread', thread);
    for (const file of files) body.append('file', file);
    const response = await call('chat/messages', { body });
    change({ text: '', files: [] });
    return ((await response.json()) as { thread: string }).thread;
  };
  return { ...draft, change, send };
}

/** The id stays until the content changes, so sending again after a lost answer leaves one copy. */
function identified(content: Content): Content & { id: string } {
  // randomUUID is missing from a page that comes over plain HTTP from another machine.
  const parts = crypto.getRandomValues(new BigUint64Array(2));
  return {
    ...content,
    id: Array.from(parts, (part) => part.toString(16).padStart(16, '0')).join(''),
  };
}

function checkLimits({ text, files }: Content): void {
  if (text.length > LIMITS.promptCharacters) {
    throw new Error(`That is over ${LIMITS.promptCharacters} characters. Attach it as a file.`);
  }
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  if (files.length > UPLOAD_LIMITS.files || bytes > UPLOAD_LIMITS.megabytes * 2 ** 20) {
    throw new Error(
      `A message takes ${UPLOAD_LIMITS.files} files and ${UPLOAD_LIMITS.megabytes} MB at most.`,
    );
  }
}
