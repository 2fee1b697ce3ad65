import type { ComponentChildren, VNode } from 'preact';
import { Icon, type IconName } from './icon.tsx';

/** Fills a place that has nothing to show, and says what to do about that. */
export function Empty(props: {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      <p>{props.children}</p>
    </div>
  );
}

/** An error, if there is one. */
export function Problem({ children }: { children: string | undefined }): VNode | null {
  if (!children) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="alert" />
      {children}
    </p>
  );
}

export function Reconnecting(): VNode {
  return (
    <p class="banner" role="status">
      <Icon name="spinner" />
      Reconnecting to longthread… This page will catch up by itself.
    </p>
  );
}
