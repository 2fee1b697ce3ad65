import type { VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { logOut, type About } from './api.ts';
import { Icon } from './design/icon.tsx';
import { Empty } from './design/states.tsx';
import { useRoute } from './hooks.ts';
import { PAGES, type Page } from './pages.ts';

export function Shell({ about }: { about: About }): VNode {
  const [name, ...path] = useRoute();
  const pages = PAGES.filter((page) => about.apis.includes(page.name));
  const current = name ? pages.find((page) => page.name === name) : pages[0];
  return (
    <div class="shell">
      <nav class="rail" aria-label="Pages">
        <img src="icon.svg" alt={about.bot} title={about.bot} width={32} height={32} />
        {pages.map((page) => (
          <a
            key={page.name}
            href={`#/${page.name}`}
            aria-current={page === current ? 'page' : undefined}
          >
            <Icon name={page.icon} />
            {page.label}
          </a>
        ))}
        <button onClick={logOut}>
          <Icon name="leave" />
          Log out
        </button>
      </nav>
      <main>
        {current ? (
          <Guarded key={current.name} page={current} path={path} />
        ) : (
          <Empty icon="search" title="There is no such page">
            Pick one from the menu. Chat is served only by <code>longthread start</code>.
          </Empty>
        )}
      </main>
    </div>
  );
}

function Guarded({ page, path }: { page: Page; path: string[] }): VNode {
  const [error] = useErrorBoundary((caught) => reportError(caught));
  if (!error) return <page.View path={path} />;
  return (
    <Empty icon="alert" title="This page could not be drawn">
      Reload it to try again. Nothing that you sent is lost.
    </Empty>
  );
}
