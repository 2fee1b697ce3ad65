import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Button } from '../../../chat/post.ts';
import type { WebMessage } from '../../../gateways/web/wire.ts';
import { call } from '../api.ts';
import { Problem } from '../design/states.tsx';
import { useTask } from '../hooks.ts';

/** A post's menu and buttons, and the form that a button opens. */
export function Controls({ message }: { message: WebMessage }): VNode | null {
  const { buttons = [], menu } = message.post ?? {};
  const [form, setForm] = useState<Button>();
  const { isBusy, problem, run } = useTask();
  const click = (id: string, value?: string): void =>
    run(async () => {
      await call(`chat/messages/${message.id}/clicks`, { body: { id, value } });
      setForm(undefined);
    });

  if (!menu && buttons.length === 0) return null;
  return (
    <div class="controls row">
      {menu && (
        <form
          class="row"
          onSubmit={(event) => {
            event.preventDefault();
            click(menu.id, new FormData(event.currentTarget).get('pick') as string);
          }}
        >
          <select name="pick" aria-label={menu.placeholder} required>
            <option value="">{menu.placeholder}</option>
            {menu.options.map(({ value, label, description }) => (
              <option key={value} value={value}>
                {description ? `${label} (${description})` : label}
              </option>
            ))}
          </select>
          <button class="button primary" disabled={isBusy}>
            Choose
          </button>
        </form>
      )}
      {buttons.map((button) => (
        <button
          key={button.id}
          class={`button ${button.style ?? ''}`}
          disabled={isBusy}
          onClick={() => (button.form ? setForm(button) : click(button.id))}
        >
          {button.label}
        </button>
      ))}
      {form && (
        <TextForm
          label={form.label}
          action="Submit"
          isBusy={isBusy}
          onSubmit={(text) => click(form.id, text)}
          onCancel={() => setForm(undefined)}
        />
      )}
      <Problem>{problem}</Problem>
    </div>
  );
}

interface TextFormProps {
  label: string;
  initial?: string;
  action: string;
  isBusy: boolean;
  onSubmit: (text: string) => void;
  onCancel: () => void;
}

export function TextForm({
  label,
  initial = '',
  action,
  isBusy,
  onSubmit,
  onCancel,
}: TextFormProps): VNode {
  const [text, setText] = useState(initial);
  const submit = (event: Event): void => {
    event.preventDefault();
    if (!isBusy && text.trim()) onSubmit(text);
  };
  return (
    <form class="text-form row" onSubmit={submit}>
      <textarea
        ref={focus}
        aria-label={label}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Escape') onCancel();
          if (isSendKey(event)) submit(event);
        }}
      />
      <button class="button primary" disabled={isBusy}>
        {action}
      </button>
      <button type="button" class="button" onClick={onCancel}>
        Cancel
      </button>
    </form>
  );
}

/** Enter sends, except on a phone, which has no Shift+Enter for a new line. */
export function isSendKey({ key, shiftKey, isComposing }: KeyboardEvent): boolean {
  return key === 'Enter' && !shiftKey && !isComposing && !matchMedia('(pointer: coarse)').matches;
}

function focus(element: HTMLElement | null): void {
  element?.focus();
}
