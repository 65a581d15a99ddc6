// Lets Back return to the place on a page from which a link was followed.

history.scrollRestoration = 'manual';

/** Notes the place in the history's entry for this page. */
export const notePlace = () => history.replaceState({ scrollY }, '');

/**
 * Scrolls a new page to its top, or to the place that was noted. It may still be loading, so that waits until it is long enough.
 * @param {AbortSignal} signal
 */
export function returnToPlace(signal) {
  const place = history.state?.scrollY ?? 0;
  scrollTo(0, place);
  if (place === 0) return;
  history.replaceState(null, '');
  const growth = new ResizeObserver(() => {
    scrollTo(0, place);
    if (scrollY > place - 1) growth.disconnect();
  });
  growth.observe(document.body);
  signal.addEventListener('abort', () => growth.disconnect());
  for (const type of ['pointerdown', 'keydown', 'wheel']) addEventListener(type, () => growth.disconnect(), { signal, passive: true });
}
