// An asset's revisions, and the way back to one.
import { assetPath, get, post } from './api.js';
import { cost } from './budget.js';
import { changeEach } from './bulk.js';
import { fill, h, href } from './dom.js';
import { bytes, count, counted, whenAndWho } from './format.js';
import { publishedIn } from './library-search.js';
import { problemNotes } from './pager.js';
import { may } from './session.js';
import { thumbnail } from './thumbnail.js';
import { badge, button, failed, panel } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./types.js').Published} Published */

const firstShown = 5;
const furtherShown = 20;

/**
 * Returns all the revisions that an asset has kept, newest first.
 * @param {string} asset
 * @param {AbortSignal} signal
 */
export async function revisionsOf(asset, signal) {
  /** @type {Published[]} */
  const revisions = [];
  /** @type {string[]} */
  const problems = [];
  let pageToken = '';
  do {
    const page = await get(assetPath(asset, 'revisions'), { query: { pageSize: 500, pageToken }, signal });
    revisions.push(...publishedIn(page));
    for (const { message } of page.problems) problems.push(message);
    pageToken = page.nextPageToken;
  } while (pageToken);
  return { revisions: revisions.reverse(), problems };
}

/**
 * Shows a revision's picture, with when, by whom and from what it was made.
 * @param {Published} revision
 * @param {AbortSignal} signal
 * @param {import('./dom.js').Child} [note]
 */
export function revisionSummary(revision, signal, note) {
  const { manifest } = revision;
  const { triangles, voxels, sizeBytes } = cost(manifest);
  const facts = [
    manifest.restoredFrom ? `Restored from ${manifest.restoredFrom}` : manifest.unbaked ? 'Not baked' : manifest.recipe.profile,
    voxels ? counted(voxels, 'voxel') : triangles && counted(triangles, 'triangle'),
    bytes(sizeBytes),
  ];
  return h('div', 'revision',
    thumbnail(manifest, signal),
    h('div', '',
      h('p', '', h('span', 'name', `Revision ${manifest.revision}`), note),
      h('p', 'aside', whenAndWho(revision) || 'Date not recorded'),
      h('p', 'aside', 'From ', h('bdi', '', manifest.source.name || 'a file with no name')),
      h('p', 'aside', facts.filter(Boolean).join(' · '))));
}

/**
 * Makes the button that asks whether to publish a revision again, if the role may do that.
 * @param {Published} revision
 * @param {number} current The number of the one that is published.
 * @param {import('./types.js').Visit} visit
 */
export function rollBackButton(revision, current, { service, signal, reload }) {
  const { manifest } = revision;
  const roll = () => changeEach([manifest], {
    title: `Roll back to revision ${manifest.revision}?`,
    body: [
      revisionSummary(revision, signal),
      h('p', '', `Games will load this in place of revision ${current}. Its source, settings and tags come back with it.`),
      h('p', 'aside', `It gets a new number, and revision ${current} is kept. Any upload of the asset that is under way is dropped.`),
    ],
    confirm: 'Roll back',
    done: 'Rolled back',
    apply: () => post(assetPath(manifest.asset, 'rollback'), { body: { revision: manifest.revision } }),
  }, () => signal.aborted || reload());
  return may(service, 'write') && button('Roll back', roll, { 'aria-label': `Roll back to revision ${manifest.revision}` });
}

/**
 * @param {Manifest} current
 * @param {import('./types.js').Visit} visit
 */
export function revisionsPanel(current, visit) {
  const { service, signal } = visit;
  const content = h('div', 'revisions', h('p', 'loading', 'Loading…'));

  /**
   * @param {Published} revision
   * @param {Published} newest
   */
  function row(revision, newest) {
    const number = revision.manifest.revision;
    if (revision === newest) return h('li', '', revisionSummary(revision, signal, badge('good', 'Published')));
    const comparison = href('compare', { id: current.asset, left: `${number}`, right: `${newest.manifest.revision}` });
    return h('li', '', revisionSummary(revision, signal), h('div', 'actions',
      h('a', { class: 'button', href: comparison, 'aria-label': `Compare revision ${number}` }, 'Compare'),
      rollBackButton(revision, newest.manifest.revision, visit)));
  }

  async function load() {
    try {
      const { revisions, problems } = await revisionsOf(current.asset, signal);
      const rows = h('ul', 'rows');
      const older = button('', () => extend(furtherShown)[0].querySelector('a')?.focus());
      /** @param {number} more */
      function extend(more) {
        const added = revisions.slice(rows.children.length, rows.children.length + more).map(revision => row(revision, revisions[0]));
        rows.append(...added);
        const rest = revisions.length - rows.children.length;
        fill(older, `Show older revisions (${count(rest)})`);
        older.hidden = rest === 0;
        return added;
      }
      extend(firstShown);
      fill(content, problemNotes(problems), rows, older);
    } catch (error) {
      fill(content, failed(error, load));
    }
  }
  load();
  return panel('Revisions', content, !may(service, 'write') && h('p', 'aside', 'Rolling back needs the write role.'));
}
