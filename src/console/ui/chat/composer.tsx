import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { CommandListing } from '../../../chat/listener.ts';
import { Icon, IconButton } from '../design/icon.tsx';
import { Problem } from '../design/states.tsx';
import { useTask } from '../hooks.ts';
import { isSendKey } from './controls.tsx';
import { useDraft } from './draft.ts';
import { FileChip } from './files.tsx';

interface Props {
  /** Absent for a message that starts a thread. */
  thread: string | undefined;
  commands: readonly CommandListing[];
}

export function Composer({ thread, commands }: Props): VNode {
  const { text, files, change, send } = useDraft(thread);
  const sending = useTask();
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  /** Which hint is marked, or -1 once they are dismissed. */
  const [marked, setMarked] = useState(0);
  const hints =
    marked < 0 || !text ? [] : commands.filter(({ name }) => `/${name}`.startsWith(text));
  const hint = hints[marked];
  const canSend = !sending.isBusy && (text.trim() !== '' || files.length > 0);

  const attach = (added: FileList | null | undefined): void =>
    change({ files: [...files, ...(added ?? [])] });
  const isDropping = useDrop(attach);
  useLayoutEffect(() => {
    // On a phone, focus would put the keyboard over the conversation.
    if (!matchMedia('(pointer: coarse)').matches) field.current?.focus();
  }, []);

  const complete = ({ name }: CommandListing): void => {
    change({ text: `/${name} ` });
    field.current?.focus();
  };
  const submit = (): void => {
    if (!canSend) return;
    sending.run(async () => {
      const sentTo = await send();
      if (sentTo !== thread) location.hash = `#/chat/${sentTo}`;
    });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    const step = { ArrowDown: 1, ArrowUp: hints.length - 1 }[key];
    if (hint && step !== undefined) setMarked((marked + step) % hints.length);
    else if (hint && key === 'Escape') setMarked(-1);
    else if (hint && (key === 'Tab' || (key === 'Enter' && text !== `/${hint.name}`)))
      complete(hint);
    else if (isSendKey(event)) submit();
    else return;
    event.preventDefault();
  };

  return (
    <div class="composer">
      {hint && (
        <ul id="hints" role="listbox" aria-label="Commands">
          {hints.map((command) => (
            <li
              key={command.name}
              id={`hint-${command.name}`}
              role="option"
              aria-selected={command === hint}
              ref={command === hint ? reveal : undefined}
              onClick={() => complete(command)}
            >
              <b>/{command.name}</b>
              {command.options?.map(({ name }) => (
                <code key={name}>{name}</code>
              ))}
              <span class="muted">{command.description}</span>
            </li>
          ))}
        </ul>
      )}
      <Problem>{sending.problem && `Not sent. ${sending.problem}`}</Problem>
      <div class={`box ${isDropping ? 'dropping' : ''}`}>
        {files.length > 0 && (
          <div class="row">
            {files.map((file) => (
              <span class="pending">
                <FileChip name={file.name} bytes={file.size} />
                <IconButton
                  icon="close"
                  label={`Remove ${file.name}`}
                  onClick={() => change({ files: files.filter((other) => other !== file) })}
                />
              </span>
            ))}
          </div>
        )}
        <IconButton icon="attach" label="Attach files" onClick={() => picker.current?.click()} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
            currentTarget.value = '';
          }}
        />
        <textarea
          ref={field}
          rows={1}
          aria-label="Message"
          aria-controls={hint && 'hints'}
          aria-activedescendant={hint && `hint-${hint.name}`}
          placeholder={isDropping ? 'Drop to attach' : 'Message, or / for commands'}
          value={text}
          readOnly={sending.isBusy}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            change({ text: event.currentTarget.value });
            setMarked(0);
          }}
          onPaste={({ clipboardData }) =>
            clipboardData?.files.length && attach(clipboardData.files)
          }
        />
        <button class="button primary send" aria-label="Send" disabled={!canSend} onClick={submit}>
          <Icon name={sending.isBusy ? 'spinner' : 'send'} />
        </button>
      </div>
    </div>
  );
}

/** Takes files that are dropped anywhere on the page. Returns whether some are over it now. */
function useDrop(onDrop: (files: FileList) => void): boolean {
  const [isOver, setIsOver] = useState(false);
  useLayoutEffect(() => {
    const leaving = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setIsOver(event.type === 'dragover');
      if (event.type === 'drop') onDrop(event.dataTransfer.files);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, onDrag, { signal: leaving.signal });
    }
    return () => leaving.abort();
  }, [onDrop]);
  return isOver;
}

function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
