// The controls that say what the library shows.
import { debounced, fill, h, keepingFocus } from './dom.js';
import { count } from './format.js';
import { orders } from './library-search.js';
import { button, searchBox, select } from './widgets.js';

/** @typedef {import('./library-search.js').Search} Search */
/** @typedef {import('./library-search.js').TagCount} TagCount */

const mostChips = 8;

/**
 * @param {Search} first
 * @param {(change: Partial<Search>) => unknown} change
 * @param {AbortSignal} signal
 */
export function filters(first, change, signal) {
  const words = searchBox('Search by name', first.query);
  words.input.addEventListener('input', debounced(() => change({ query: words.input.value }), signal));

  const order = select(orders, first.sort);
  order.ariaLabel = 'Sort';
  order.addEventListener('change', () => change({ sort: order.value }));

  const shelves = h('div', { class: 'segments', role: 'radiogroup', 'aria-label': 'Show' }, [false, true].map(removed =>
    h('label', {},
      h('input', { type: 'radio', name: 'shelf', checked: removed === first.removed, change: () => change({ removed }) }),
      removed ? 'Removed' : 'Published')));

  const tags = tagFilter(first.tags, chosen => change({ tags: chosen }));
  return {
    element: h('div', { class: 'filters', role: 'search' }, words.element, order, shelves, tags.element),
    offer: tags.offer,
    clear() {
      words.input.value = '';
      words.input.focus();
      return change({ query: '', tags: [] });
    },
  };
}

/**
 * Offers the commonest tags as buttons, and all of them in a field.
 * @param {string[]} chosen
 * @param {(tags: string[]) => unknown} choose
 */
function tagFilter(chosen, choose) {
  const chips = h('div', { class: 'tag-list', role: 'group', 'aria-label': 'Tags' });
  const others = h('datalist', { id: 'other-tags' });
  const input = h('input', { list: others.id, 'aria-label': 'Another tag', placeholder: 'Another tag', autocomplete: 'off', hidden: true });
  input.addEventListener('change', () => {
    const tag = [...others.options].find(({ value }) => value === input.value)?.value ?? input.value.trim();
    input.value = '';
    if (tag && !chosen.includes(tag)) choose([...chosen, tag]);
  });

  /** @param {TagCount} count */
  function chip({ tag, assets }) {
    const pressed = chosen.includes(tag);
    const toggle = () => choose(pressed ? chosen.filter(other => other !== tag) : [...chosen, tag]);
    const attributes = { class: 'tag', 'aria-pressed': String(pressed), 'data-key': tag };
    return button([h('span', 'name', tag), ' ', h('span', 'aside', count(assets))], toggle, attributes);
  }

  return {
    element: h('div', 'tags', chips, input, others),
    /**
     * @param {TagCount[]} counts Of the assets that were found.
     * @param {string[]} tags Those that the search has.
     */
    offer(counts, tags) {
      chosen = tags;
      const rest = counts.filter(({ tag }) => !chosen.includes(tag));
      const pressed = chosen.map(tag => counts.find(other => other.tag === tag) ?? { tag, assets: 0 });
      keepingFocus(chips, () => fill(chips, [...pressed, ...rest.slice(0, mostChips)].map(chip)));
      fill(others, rest.map(({ tag }) => h('option', { value: tag })));
      input.hidden = rest.length <= mostChips && document.activeElement !== input;
    },
  };
}
