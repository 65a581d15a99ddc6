// An asset's revisions, and the way back to one.
import { assetPath, list, post } from './api.js';
import { cost } from './budget.js';
import { h } from './dom.js';
import { bytes, count } from './format.js';
import { pager } from './pager.js';
import { may } from './session.js';
import { badge, button, panel, table, toast } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

/**
 * @param {Manifest} current
 * @param {import('./types.js').Visit} visit
 */
export function revisionsPanel(current, { service, signal, reload }) {
  /** @param {number} revision */
  async function rollBack(revision) {
    const { manifest } = await post(assetPath(current.asset, 'rollback'), { body: { revision } });
    toast(`Revision ${revision} is published again, as revision ${manifest.revision}.`);
    if (!signal.aborted) reload();
  }

  /** @param {Manifest} manifest */
  function row(manifest) {
    const { revision, restoredFrom, unbaked, recipe } = manifest;
    const { triangles, sizeBytes } = cost(manifest);
    return [
      [h('span', 'name', `Revision ${revision}`), h('p', 'aside', restoredFrom ? `Restored from ${restoredFrom}` : unbaked ? 'Not baked' : recipe.profile)],
      triangles ? count(triangles) : '–', bytes(sizeBytes),
      revision === current.revision ? badge('good', 'Published')
        : may(service, 'write') && button('Roll back', () => rollBack(revision), { 'aria-label': `Roll back to revision ${revision}` }),
    ];
  }

  // The service lists the oldest first, and the newest matter most.
  const revisions = pager(
    (token, signal) => list(assetPath(current.asset, 'revisions'), 'manifests', Infinity, token, { signal }),
    manifests => table(['Revision', '#Triangles', '#Size', ''], manifests.map(row).reverse()), signal);
  revisions.restart();
  return panel('Revisions', revisions.element, !may(service, 'write') && h('p', 'aside', 'Rolling back needs the write role.'));
}
