// The library's assets, as cards to search, sort, page through and select.
import { meters } from './budget.js';
import { fill, h, href, keepingFocus } from './dom.js';
import { counted, whenAndWho } from './format.js';
import { icon } from './icons.js';
import { filters } from './library-filters.js';
import { addressOf, find, pageSize, searchIn } from './library-search.js';
import { mostSelected, selection } from './library-selection.js';
import { restore } from './manage.js';
import { pageControls, problemNotes } from './pager.js';
import { may } from './session.js';
import { thumbnail } from './thumbnail.js';
import { watchEvents } from './watches.js';
import { assetLink, badge, button, empty, failed, heading } from './widgets.js';

/** @typedef {import('./library-search.js').Search} Search */
/** @typedef {import('./dom.js').Child} Child */

/** @param {import('./types.js').Visit} visit */
export function libraryPage({ query, signal, service }) {
  let search = searchIn(query);
  let latest = new AbortController();
  let typing = false;
  const results = h('div', 'results', h('p', 'loading', 'Loading…'));
  const controls = filters(search, change, signal);
  const picks = selection(service, {
    everything: async () => (await find({ ...search, page: 1 }, signal, mostSelected)).assets.map(({ manifest }) => manifest),
    refresh: () => signal.aborted || show(),
  });
  const upload = () => may(service, 'write') && h('a', { class: 'button primary', href: href('upload') }, icon('upload'), 'Upload models');

  /**
   * Makes a step that Back undoes. The letters of one stretch of typing are one step.
   * @param {Partial<Search>} changes
   */
  function change(changes) {
    const next = { ...search, page: 1, ...changes };
    if (addressOf(next) === addressOf(search)) return Promise.resolve();
    const typed = 'query' in changes && !('tags' in changes);
    history[typing && typed ? 'replaceState' : 'pushState'](null, '', addressOf(next));
    typing = typed && next.query !== '';
    search = next;
    return show();
  }

  async function show() {
    latest.abort();
    latest = new AbortController();
    const current = AbortSignal.any([signal, latest.signal]);
    try {
      const found = await find(search, current);
      if (!current.aborted) await draw(found, current);
    } catch (error) {
      if (current.aborted) return;
      picks.turnTo({ manifests: [], total: 0, removed: search.removed, summary: '' });
      keepingFocus(results, () => fill(results, failed(error, show)));
    }
  }

  /**
   * @param {import('./library-search.js').Found} found
   * @param {AbortSignal} current
   */
  async function draw({ assets, total, tags, problems }, current) {
    const { page, removed } = search;
    const pages = Math.max(1, Math.ceil(total / pageSize));
    if (page > pages) { // Its assets have gone.
      search = { ...search, page: pages };
      history.replaceState(null, '', addressOf(search));
      return show();
    }
    const summary = counted(total, removed ? 'removed asset' : 'asset');
    const boxes = picks.turnTo({ manifests: assets.map(({ manifest }) => manifest), total, removed, summary });
    const cards = assets.map(asset => (removed ? removedCard : publishedCard)(asset, boxes.get(asset.manifest.asset), current));
    const turn = (/** @type {number} */ to) => change({ page: to }).then(() => scrollTo(0, 0));
    controls.offer(tags, search.tags);
    keepingFocus(results, () => fill(results,
      problemNotes(problems),
      total > 0 ? h('ul', 'cards', cards) : nothing(),
      pageControls({ page, pages, more: page < pages }, turn)));
  }

  function nothing() {
    if (search.query.trim() || search.tags.length > 0) {
      return empty('search', 'No asset matches', 'Try fewer words or fewer tags.', button('Clear the search', controls.clear));
    }
    return search.removed
      ? empty('bin', 'No asset is removed', 'A removed asset can be restored from here, until its space is freed.')
      : empty('cube', 'The library is empty', 'Uploaded models appear here once they are baked to their budget.', upload());
  }

  /** @type {typeof publishedCard} */
  function removedCard(asset, box, current) {
    const { manifest } = asset;
    const attributes = { 'aria-label': `Restore ${manifest.asset}` };
    return card(manifest, box, current,
      h('h2', '', h('span', 'name', manifest.asset)),
      h('p', 'aside', `Removed ${whenAndWho(asset)}`),
      h('p', 'aside', factsOf(manifest)),
      may(service, 'write') && button([icon('undo'), 'Restore'], () => restore([manifest], picks.finished), attributes));
  }

  watchEvents.addEventListener('ended', show, { signal });
  show();
  return h('div', 'page library',
    heading('Library', 'Every published asset, and what it costs a game.', upload()),
    controls.element,
    picks.element,
    results);
}

/** @param {import('./types.js').Manifest} manifest */
const factsOf = ({ recipe, revision, tags }) => [recipe.profile, `revision ${revision}`, ...tags].join(' · ');

/**
 * @param {import('./types.js').Published} asset
 * @param {HTMLInputElement | undefined} box
 * @param {AbortSignal} signal
 */
function publishedCard(asset, box, signal) {
  const { manifest } = asset;
  return card(manifest, box, signal,
    h('h2', '', assetLink(manifest.asset)),
    h('p', 'aside', factsOf(manifest)),
    h('p', 'aside', whenAndWho(asset)),
    meters(manifest));
}

/**
 * @param {import('./types.js').Manifest} manifest
 * @param {HTMLInputElement | undefined} box
 * @param {AbortSignal} signal
 * @param {...Child} body
 */
function card(manifest, box, signal, ...body) {
  const warnings = manifest.findings.filter(finding => finding.severity !== 'info').length;
  return h('li', 'card',
    thumbnail(manifest, signal),
    h('div', 'flags', manifest.unbaked && badge('bad', 'Not baked'), warnings > 0 && badge('warn', counted(warnings, 'warning'))),
    box && h('label', 'pick', box),
    h('div', 'body', body));
}
