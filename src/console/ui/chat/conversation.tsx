import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import type { WebMessage } from '../../../gateways/web/wire.ts';
import { Empty, Problem } from '../design/states.tsx';
import { useTask } from '../hooks.ts';
import { BotMessage, PersonMessage } from './message.tsx';
import type { ChatModel } from './model.ts';
import { useFollowing } from './scroll.ts';

export function Conversation({ model, id }: { model: ChatModel; id: string }): VNode {
  const history = model.history(id);
  const loading = useTask();
  const isLive = model.connection === 'live';
  useEffect(() => {
    // Only once the stream has begun, so that no change falls between the two.
    if (isLive && !history) loading.run(() => model.load(id));
  }, [isLive]);

  const messages = history?.messages ?? [];
  const log = useFollowing(messages.findLast(({ author }) => author === 'person')?.id);
  if (history && messages.length === 0) {
    return (
      <Empty icon="search" title="There is nothing in this thread">
        Pick another from the list, or <a href="#/chat">start a new one</a>.
      </Empty>
    );
  }

  const running = messages.find(({ post }) =>
    post?.buttons?.some((button) => button.id.startsWith('stop ')),
  );
  const isWaiting = ({ position, reactions }: WebMessage): boolean =>
    running !== undefined && (position > running.position || reactions.includes('👀'));
  return (
    <div class="log" ref={log} role="log" aria-label="Messages" tabIndex={0}>
      <div>
        <Problem>{loading.problem}</Problem>
        {history?.hasEarlier && (
          <button
            class="button earlier"
            disabled={loading.isBusy}
            onClick={() => loading.run(() => model.load(id, history.oldest))}
          >
            Show earlier messages
          </button>
        )}
        {messages.map((message) =>
          message.author === 'person' ? (
            <PersonMessage key={message.id} message={message} isWaiting={isWaiting(message)} />
          ) : (
            <BotMessage key={message.id} message={message} />
          ),
        )}
      </div>
    </div>
  );
}
