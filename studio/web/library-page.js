// The published assets, as cards to search and page through.
import { list } from './api.js';
import { meters } from './budget.js';
import { debounced, h, href } from './dom.js';
import { counted } from './format.js';
import { icon } from './icons.js';
import { pager } from './pager.js';
import { may } from './session.js';
import { thumbnail } from './thumbnail.js';
import { assetLink, badge, empty, heading, searchBox } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

const pageSize = 24;

/** @param {import('./types.js').Visit} visit */
export function libraryPage({ query, signal, service }) {
  const search = searchBox('Search by name', query.get('query') ?? '');
  const tag = h('input', { type: 'search', 'aria-label': 'Tag', placeholder: 'Tag', value: query.get('tag') ?? '' });
  const upload = () => may(service, 'write') && h('a', { class: 'button primary', href: href('upload') }, icon('upload'), 'Upload models');

  /** @param {Manifest[]} manifests */
  function draw(manifests) {
    if (manifests.length > 0) return h('ul', 'cards', manifests.map(manifest => card(manifest, signal)));
    if (search.input.value || tag.value) return empty('search', 'No asset matches', 'Try a shorter part of the name. A tag must match exactly.');
    return empty('cube', 'The library is empty', 'Uploaded models appear here once they are baked to their budget.', upload());
  }
  const assets = pager((token, signal) =>
    list('/v1/assets', 'manifests', pageSize, token, { query: { query: search.input.value, tags: tag.value.trim() }, signal }), draw, signal);
  assets.restart();
  const input = debounced(() => {
    history.replaceState(null, '', href('', { query: search.input.value, tag: tag.value }));
    assets.restart();
  }, signal);

  return h('div', 'page',
    heading('Library', 'Every published asset, and what it costs a game.', upload()),
    h('div', { class: 'filters', role: 'search', input }, search.element, tag),
    assets.element);
}

/**
 * @param {Manifest} manifest
 * @param {AbortSignal} signal
 */
function card(manifest, signal) {
  const warnings = manifest.findings.filter(finding => finding.severity !== 'info').length;
  return h('li', 'card',
    thumbnail(manifest, signal),
    h('div', 'flags', manifest.unbaked && badge('bad', 'Not baked'), warnings > 0 && badge('warn', counted(warnings, 'warning'))),
    h('div', 'body',
      h('h2', '', assetLink(manifest.asset)),
      h('p', 'aside', [manifest.recipe.profile, `revision ${manifest.revision}`, ...manifest.tags].join(' · ')),
      meters(manifest)));
}
