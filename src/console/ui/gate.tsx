import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { get, hasSession, LOGGED_OUT, logIn, type About } from './api.ts';
import { Problem } from './design/states.tsx';
import { useEvent, useTask } from './hooks.ts';
import { Shell } from './shell.tsx';

const TOKEN_PREFIX = '#token=';

/** Shows the console to whoever has logged in, and to others how to do so. */
export function Gate(): VNode | null {
  const [about, setAbout] = useState<About | 'asking' | undefined>('asking');
  const task = useTask();
  const enter = (token?: string): void =>
    task.run(async () => {
      try {
        if (token) await logIn(token);
        setAbout(hasSession() ? await get<About>('about') : undefined);
      } catch (error) {
        setAbout(undefined);
        throw error;
      }
    });

  useEffect(() => enter(takeToken()), []);
  useEvent(window, LOGGED_OUT, () => setAbout(undefined));
  // A link that is pasted into an open tab changes only the hash.
  useEvent(window, 'hashchange', () => {
    const token = takeToken();
    if (token) enter(token);
  });

  if (about === 'asking') return null;
  if (about) return <Shell about={about} />;
  return (
    <main class="gate">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          const pasted = new FormData(event.currentTarget).get('link') as string;
          enter(pasted.split(TOKEN_PREFIX).at(-1)?.trim());
        }}
      >
        <img src="icon.svg" alt="" width={44} height={44} />
        <h1>Log in to longthread</h1>
        <p class="muted">
          Open the link that longthread prints after <code>Console:</code> when it starts, or paste
          it here.
        </p>
        <input
          name="link"
          type="password"
          aria-label="Login link"
          placeholder="Login link"
          required
          autofocus
        />
        <Problem>{task.problem}</Problem>
        <button class="button primary" disabled={task.isBusy}>
          Log in
        </button>
      </form>
    </main>
  );
}

/** Takes the link's token out of the address bar. */
function takeToken(): string | undefined {
  if (!location.hash.startsWith(TOKEN_PREFIX)) return undefined;
  const token = location.hash.slice(TOKEN_PREFIX.length);
  history.replaceState(null, '', '#/');
  return token;
}
