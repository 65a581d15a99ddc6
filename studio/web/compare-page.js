// Two revisions of an asset, side by side.
import { figureChanges, findingChanges, settingChanges } from './compare-tables.js';
import { compareRevisions } from './compare.js';
import { fill, h, href } from './dom.js';
import { lookUp } from './names.js';
import { problemNotes } from './pager.js';
import { revisionsOf, revisionSummary, rollBackButton } from './revisions.js';
import { assetLink, badge, field, heading, notice, select } from './widgets.js';

/** @typedef {import('./types.js').Published} Published */

/** @param {import('./types.js').Visit} visit */
export async function comparePage(visit) {
  const { query, signal } = visit;
  const id = query.get('id') ?? '';
  const [{ revisions, problems }, [standing]] = await Promise.all([revisionsOf(id, signal), lookUp([id], signal)]);
  const head = heading('Compare revisions', ['Of ', assetLink(id)]);
  if (revisions.length === 0) return h('div', 'page', head, notice('warn', 'This asset was removed, and none of its revisions is kept.'));

  const numbered = (/** @type {string | null} */ number) => revisions.find(({ manifest }) => `${manifest.revision}` === number);
  const options = revisions.map(({ manifest }) => [`${manifest.revision}`, `Revision ${manifest.revision}`]);
  const lost = ['left', 'right'].filter(side => query.has(side) && !numbered(query.get(side)));
  const menus = [
    { side: 'left', label: 'Left', usual: revisions[1] ?? revisions[0] },
    { side: 'right', label: 'Right', usual: revisions[0] },
  ].map(({ side, label, usual }) => {
    const menu = select(options, `${(numbered(query.get(side)) ?? usual).manifest.revision}`);
    const about = h('div', 'stack');
    return { menu, about, element: h('div', 'panel side', field(label, menu), about) };
  });
  const differences = h('div', 'stack');
  const notes = h('div', 'stack', problemNotes(problems),
    lost.map(side => notice('warn', `Revision ${query.get(side)} is not kept, so another is shown on the ${side}.`)));
  let latest = new AbortController();

  function draw() {
    latest.abort();
    latest = new AbortController();
    const current = AbortSignal.any([signal, latest.signal]);
    const [left, right] = menus.map(({ menu, about }) => {
      const revision = /** @type {Published} */ (numbered(menu.value));
      const published = revision.manifest.revision === standing.revision;
      fill(about,
        revisionSummary(revision, current, published && badge('good', 'Published')),
        standing.revision > 0 && !published && rollBackButton(revision, standing.revision, visit));
      return revision.manifest;
    });
    fill(differences,
      h('div', 'split', compareRevisions(left, right, current), figureChanges(left, right)),
      settingChanges(left, right),
      findingChanges(left, right));
  }

  function change() {
    history.pushState(null, '', href('compare', { id, left: menus[0].menu.value, right: menus[1].menu.value }));
    fill(notes, problemNotes(problems));
    draw();
  }
  draw();
  return h('div', 'page compare', head, notes, h('div', { class: 'halves', change }, menus.map(({ element }) => element)), differences);
}
