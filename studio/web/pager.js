// Shows a listing a page at a time.
import { fill, h, keepingFocus } from './dom.js';
import { count } from './format.js';
import { button, failed } from './widgets.js';

/** @param {string[]} problems The records that a listing passed over. */
export const problemNotes = problems => problems.map(problem => h('p', { class: 'aside', role: 'alert' }, `Not shown: ${problem}.`));

/**
 * @param {{page: number, pages?: number, more: boolean}} place The first page is 1.
 * @param {(page: number) => unknown} turn
 */
export const pageControls = ({ page, pages, more }, turn) => (more || page > 1) && h('div', 'pages',
  button('Previous', () => turn(page - 1), { disabled: page === 1, 'data-key': page > 1 && 'previous' }),
  h('span', '', `Page ${count(page)}${pages ? ` of ${count(pages)}` : ''}`),
  button('Next', () => turn(page + 1), { disabled: !more, 'data-key': more && 'next' }));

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
      keepingFocus(element, () => fill(element, problemNotes(page.problems ?? []), draw(page.items), controls(page.next)));
    } catch (error) {
      if (current.aborted || shown === String(error)) return;
      shown = String(error);
      keepingFocus(element, () => fill(element, failed(error, () => show(wanted))));
    }
  }

  /** @param {string} next */
  function controls(next) {
    const here = tokens;
    /** @param {number} page */
    const turn = page => show([...here, next].slice(0, page)).then(() => element.scrollIntoView({ block: 'start' }));
    return pageControls({ page: here.length, more: Boolean(next) }, turn);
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
