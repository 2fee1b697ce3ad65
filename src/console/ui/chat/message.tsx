import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { textOf, type WebMessage } from '../../../gateways/web/wire.ts';
import { call } from '../api.ts';
import { IconButton } from '../design/icon.tsx';
import { Problem } from '../design/states.tsx';
import { Time } from '../design/time.tsx';
import { useTask } from '../hooks.ts';
import { Blocks } from './blocks.tsx';
import { Controls, TextForm } from './controls.tsx';
import { Files } from './files.tsx';

export function BotMessage({ message }: { message: WebMessage }): VNode {
  // While one message grows, the others keep their nodes and are not parsed again.
  return useMemo(() => {
    const { author, post, files } = message;
    const asks = Boolean(post?.buttons?.length && post.notify?.length);
    const isCard = asks || author === 'answer' || textOf(post).startsWith('🔐');
    return (
      <article
        class={`message bot ${isCard ? 'card' : ''} ${asks ? 'asks' : ''}`}
        aria-label="Reply"
        aria-busy={post?.live}
      >
        {post && <Blocks post={post} />}
        <Files files={files} />
        {post?.banner && post.banner.facts.length > 0 && (
          <p class="note">{[post.banner.agent, ...post.banner.facts].join(' · ')}</p>
        )}
        <Controls message={message} />
      </article>
    );
  }, [message]);
}

export function PersonMessage(props: { message: WebMessage; isWaiting: boolean }): VNode {
  const { id, at, post, files, reactions } = props.message;
  const [wantsEdit, setWantsEdit] = useState(false);
  const task = useTask();
  const text = textOf(post);
  const save = (edited: string): void =>
    task.run(async () => {
      await call(`chat/messages/${id}`, { method: 'PUT', body: { text: edited } });
      setWantsEdit(false);
    });
  const remove = (): void => task.run(() => call(`chat/messages/${id}`, { method: 'DELETE' }));

  return (
    <article class="message person" aria-label="Your message">
      <Files files={files} />
      {wantsEdit ? (
        <TextForm
          label="Edit message"
          initial={text}
          action="Save"
          isBusy={task.isBusy || !props.isWaiting}
          onSubmit={save}
          onCancel={() => setWantsEdit(false)}
        />
      ) : (
        text && <p class="bubble">{text}</p>
      )}
      {wantsEdit && !props.isWaiting && (
        <Problem>The agent has this message now, so it can no longer change.</Problem>
      )}
      <Problem>{task.problem}</Problem>
      <footer>
        {props.isWaiting && !wantsEdit && (
          <>
            <IconButton icon="edit" label="Edit" onClick={() => setWantsEdit(true)} />
            <IconButton icon="trash" label="Delete" onClick={remove} />
          </>
        )}
        {reactions.length > 0 && <span class="badge">{reactions.join(' ')}</span>}
        <Time at={at} />
      </footer>
    </article>
  );
}
