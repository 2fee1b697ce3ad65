import type { RefCallback } from 'preact';
import { useCallback, useLayoutEffect, useRef } from 'preact/hooks';

const NEAR_PIXELS = 40;

/**
 * Keeps a list scrolled to its end as its one child grows, unless the reader has scrolled up. A new
 * `cue` takes them back to the end.
 */
export function useFollowing(cue: unknown): RefCallback<HTMLElement> {
  const follows = useRef(true);
  useLayoutEffect(() => void (follows.current = true), [cue]);
  return useCallback((list) => {
    if (!list?.firstElementChild) return;
    let top = 0;
    list.addEventListener('scroll', () => {
      const isAtEnd = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_PIXELS;
      if (isAtEnd || list.scrollTop < top) follows.current = isAtEnd;
      top = list.scrollTop;
    });
    const sizes = new ResizeObserver(() => {
      if (follows.current) list.scrollTop = list.scrollHeight;
    });
    sizes.observe(list);
    sizes.observe(list.firstElementChild);
    return () => sizes.disconnect();
  }, []);
}
