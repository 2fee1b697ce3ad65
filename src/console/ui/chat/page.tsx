import './chat.css';
import './message.css';
import './markdown.css';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useReducer, useState } from 'preact/hooks';
import { NOTICES, type WebThread } from '../../../gateways/web/wire.ts';
import { call } from '../api.ts';
import { IconButton } from '../design/icon.tsx';
import { Empty, Problem, Reconnecting } from '../design/states.tsx';
import { useTask, useTitle } from '../hooks.ts';
import { Composer } from './composer.tsx';
import { Conversation } from './conversation.tsx';
import { ChatModel } from './model.ts';
import { StateBadge, ThreadList, titleOf } from './thread-list.tsx';

export function ChatPage({ path: [id] }: { path: string[] }): VNode {
  const model = useModel();
  const [showsList, setShowsList] = useState(false);
  const deletion = useTask();
  const thread = id ? model.threads.get(id) : undefined;
  const isGone = thread?.state === 'deleted';
  const title = id ? titleOf(thread) : 'New thread';
  useTitle(title);

  const remove = ({ id }: WebThread): void => {
    if (!confirm('Delete this thread and its messages? A running turn is stopped.')) return;
    deletion.run(async () => {
      await call(`chat/threads/${id}`, { method: 'DELETE' });
      location.hash = '#/chat';
    });
  };

  return (
    <div class="chat" data-list={showsList ? 'shown' : undefined}>
      <ThreadList
        threads={[...model.threads.values()]}
        current={id}
        onClose={() => setShowsList(false)}
      />
      <section class="thread" aria-label="Conversation">
        <header>
          <IconButton icon="list" label="Show threads" onClick={() => setShowsList(true)} />
          <h1>{title}</h1>
          {thread && <StateBadge state={thread.state} />}
          <Problem>{deletion.problem}</Problem>
          {thread && !isGone && id !== NOTICES && (
            <IconButton icon="trash" label="Delete thread" onClick={() => remove(thread)} />
          )}
        </header>
        {model.connection === 'lost' && <Reconnecting />}
        {!id && (
          <Empty icon="chat" title="What shall we work on?">
            Ask your agent anything. The thread carries on if you close this tab, or if longthread
            restarts.
          </Empty>
        )}
        {isGone && (
          <Empty icon="trash" title="This thread was deleted">
            <a href="#/chat">Start a new one</a>
          </Empty>
        )}
        {id && !isGone && <Conversation key={`messages ${id}`} model={model} id={id} />}
        {!isGone && <Composer key={id} thread={id || undefined} commands={model.commands} />}
      </section>
    </div>
  );
}

function useModel(): ChatModel {
  const [model] = useState(() => new ChatModel());
  const [, redraw] = useReducer<number, Event>((count) => count + 1, 0);
  useLayoutEffect(() => model.addEventListener('change', redraw), [model]);
  useEffect(() => {
    const leaving = new AbortController();
    void model.follow(leaving.signal);
    return () => leaving.abort();
  }, [model]);
  return model;
}
