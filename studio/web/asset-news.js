// Says what has become of an asset: since its page was opened, or in place of that page if it was removed.
import { ApiError } from './api.js';
import { fill, h, href } from './dom.js';
import { poll } from './live.js';
import { restore } from './manage.js';
import { lookUp, revisionBy } from './names.js';
import { revisionsOf } from './revisions.js';
import { may } from './session.js';
import { button, empty, notice } from './widgets.js';

/** @typedef {import('./types.js').Visit} Visit */

/**
 * Returns a place that is empty for as long as the manifest is the published one, and no bake may replace it.
 * @param {import('./types.js').Manifest} manifest
 * @param {Visit} visit
 */
export function assetNews({ asset, revision }, { signal, reload }) {
  const element = h('div', { class: 'news', role: 'status' });

  /** @param {import('./types.js').Standing} now */
  function newsOf(now) {
    if (now.revision === revision) return now.underWay && notice('plain', 'A new version is being baked.');
    const what = now.revision > 0 ? `The asset now has ${revisionBy(now)}.` : 'The asset has been removed.';
    return notice('warn', h('div', 'spread', `This page shows revision ${revision}. ${what}`, button('Show the latest', reload)));
  }

  async function check() {
    const [now] = await lookUp([asset], signal).catch(() => []);
    if (!now) return;
    const news = newsOf(now);
    if (element.textContent !== (news ? news.textContent : '')) fill(element, news);
  }

  check();
  poll(check, signal);
  return element;
}

/**
 * Returns the page of an asset that can still be restored. For any other, it throws as not found.
 * @param {string} asset
 * @param {Visit} visit
 */
export async function removedPage(asset, { service, signal, reload }) {
  const { revisions: [last] } = await revisionsOf(asset, signal);
  if (!last) throw new ApiError(404);
  const action = may(service, 'write')
    ? button('Restore', () => restore([last.manifest], () => signal.aborted || reload()), { class: 'primary' })
    : h('a', { class: 'button', href: href('') }, 'Go to the library');
  return empty('bin', `“${asset}” has been removed`, 'Games cannot load it until it is restored.', action);
}
