// The assets that are ticked in the library, and the bar that acts on them.
import { fill, h, keepingFocus } from './dom.js';
import { count } from './format.js';
import { icon } from './icons.js';
import { manageControls, restore } from './manage.js';
import { may, session } from './session.js';
import { button, choice } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

export const mostSelected = 500;

// Published and removed assets are selected apart. A selection outlasts other searches, and a look at an asset's page.
/** @type {Record<'published' | 'removed', Map<string, Manifest>>} */
const selections = { published: new Map(), removed: new Map() };
session.addEventListener('signout', () => Object.values(selections).forEach(selected => selected.clear()));

/**
 * @param {import('./types.js').Service} service
 * @param {{everything: () => Promise<Manifest[]>, refresh: () => unknown}} library It gives all that its search finds, and searches again.
 */
export function selection(service, { everything, refresh }) {
  const all = h('input', { type: 'checkbox' });
  all.addEventListener('change', () => tick(page.manifests, all.checked));
  const status = h('p', { role: 'status' });
  const actions = h('div', 'actions');
  const pageChoice = may(service, 'write') && choice('Select page', all);
  const element = h('div', 'selection', pageChoice, status, actions);
  /** @type {Map<string, HTMLInputElement>} */
  const boxes = new Map();
  let page = { manifests: /** @type {Manifest[]} */ ([]), total: 0, removed: false, summary: '' };
  const selected = () => page.removed ? selections.removed : selections.published;

  /**
   * @param {Manifest[]} manifests
   * @param {boolean} on
   */
  function tick(manifests, on) {
    for (const manifest of manifests) {
      if (on) selected().set(manifest.asset, manifest);
      else selected().delete(manifest.asset);
    }
    draw();
  }

  /** @param {Manifest[]} changed What a change failed for stays selected. */
  function finished(changed) {
    tick(changed, false);
    refresh();
  }

  function controls() {
    const manifests = [...selected().values()];
    const more = all.checked && page.total > page.manifests.length && page.total > manifests.length && page.total <= mostSelected;
    return [
      more && button(`Select all ${count(page.total)}`, async () => tick(await everything(), true), { class: 'quiet' }),
      ...page.removed
        ? [button([icon('undo'), 'Restore'], () => restore(manifests, finished), { 'data-key': 'restore' })]
        : manageControls(manifests, service, { tagged: finished, removed: finished }),
      button(icon('close'), () => tick(manifests, false), { class: 'quiet square', 'aria-label': 'Clear the selection' }),
    ];
  }

  function draw() {
    const size = pageChoice ? selected().size : 0;
    for (const [asset, box] of boxes) box.checked = selected().has(asset);
    const ticked = page.manifests.filter(({ asset }) => selected().has(asset)).length;
    all.checked = ticked > 0 && ticked === page.manifests.length;
    all.indeterminate = ticked > 0 && !all.checked;
    if (pageChoice) pageChoice.hidden = page.manifests.length === 0;
    element.classList.toggle('active', size > 0);
    fill(status, page.summary, size > 0 && [' · ', h('b', '', `${count(size)} selected`)]);
    keepingFocus(element, () => fill(actions, size > 0 && controls()));
  }

  return {
    element,
    finished,
    /**
     * Starts a page, and returns a box for each of its assets, if the role can do anything with one.
     * @param {typeof page} shown
     */
    turnTo(shown) {
      page = shown;
      boxes.clear();
      for (const manifest of pageChoice ? page.manifests : []) {
        const { asset } = manifest;
        const box = h('input', { type: 'checkbox', 'aria-label': `Select ${asset}`, 'data-key': `select ${asset}` });
        box.addEventListener('change', () => tick([manifest], box.checked));
        boxes.set(asset, box);
        if (selected().has(asset)) selected().set(asset, manifest);
      }
      draw();
      return boxes;
    },
  };
}
