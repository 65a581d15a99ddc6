// Shows a listing a page at a time.
import { fill, h, keepingFocus } from './dom.js';
import { button, failed } from './widgets.js';

/**
 * @template Item
 * @param {(token: string, signal: AbortSignal) => Promise<{items: Item[], next: string, problems?: string[]}>} load
 * @param {(items: Item[]) => import('./dom.js').Child} draw
 * @param {AbortSignal} signal
 */
export function pager(load, draw, signal) {
  const element = h('div', 'pager', h('p', 'loading', 'Loading…'));
  let tokens = [''];
  let shown = '';
  let latest = new AbortController();

  /** @param {string[]} wanted The tokens of the pages up to the one to show. */
  async function show(wanted) {
    latest.abort();
    latest = new AbortController();
    const current = AbortSignal.any([signal, latest.signal]);
    tokens = wanted;
    try {
      const page = await load(wanted[wanted.length - 1], current);
      const text = JSON.stringify([wanted, page]);
      if (current.aborted || text === shown) return;
      shown = text;
      const notes = (page.problems ?? []).map(problem => h('p', { class: 'aside', role: 'alert' }, `Not shown: ${problem}.`));
      keepingFocus(element, () => fill(element, notes, draw(page.items), controls(page.next)));
    } catch (error) {
      if (current.aborted || shown === String(error)) return;
      shown = String(error);
      keepingFocus(element, () => fill(element, failed(error, () => show(wanted))));
    }
  }

  /** @param {string} next */
  function controls(next) {
    const turn = (/** @type {string[]} */ wanted) => show(wanted).then(() => element.scrollIntoView({ block: 'start' }));
    const here = tokens;
    return (next || here.length > 1) && h('div', 'pages',
      button('Previous', () => turn(here.slice(0, -1)), { disabled: here.length === 1, 'data-key': here.length > 1 && 'previous' }),
      h('span', '', `Page ${here.length}`),
      button('Next', () => turn([...here, next]), { disabled: !next, 'data-key': next && 'next' }));
  }

  return {
    element,
    /** Shows the first page. */
    restart() {
      shown = '';
      return show(['']);
    },
    /** Reads the page again, and draws it if it has changed. */
    refresh: () => show(tokens),
  };
}
