// The controls that remove, restore, tag and replace assets, as far as the token's role allows.
import { assetPath, post, request } from './api.js';
import { changeEach, namesOf, subject } from './bulk.js';
import { h, href } from './dom.js';
import { icon } from './icons.js';
import { lookUp, revisionBy } from './names.js';
import { may } from './session.js';
import { editTags } from './tag-editor.js';
import { button } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./types.js').Service} Service */
/** @typedef {(changed: Manifest[]) => void} After */

/**
 * @param {Manifest[]} manifests
 * @param {After} after
 */
const remove = (manifests, after) => changeEach(manifests, {
  title: `Remove ${subject(manifests)}?`,
  body: [
    namesOf(manifests),
    h('p', '', 'Games cannot load an asset that is removed, and any upload of it that is under way is dropped.'),
    h('p', 'aside', 'You can restore it from the library’s Removed list, until an admin frees its space with “voxkiln gc”.'),
  ],
  confirm: 'Remove',
  done: 'Removed',
  destroys: true,
  apply: ({ asset }) => request('/v1/assets/-', { method: 'DELETE', query: { id: asset } }),
}, after);

/**
 * @param {Manifest[]} manifests Those that the assets had last.
 * @param {After} after
 */
export const restore = (manifests, after) => changeEach(manifests, {
  title: `Restore ${subject(manifests)}?`,
  body: [namesOf(manifests), h('p', '', 'An asset comes back as it was when it was removed, with its tags and its revisions.')],
  confirm: 'Restore',
  done: 'Restored',
  async apply({ asset, revision }) {
    const [now] = await lookUp([asset]);
    if (now.revision > 0) throw new Error(`it has been published again since, as ${revisionBy(now)}`);
    await post(assetPath(asset, 'rollback'), { body: { revision } });
  },
}, after);

/**
 * Returns the controls for published assets.
 * @param {Manifest[]} manifests
 * @param {Service} service
 * @param {{tagged: After, removed: After}} after
 */
export function manageControls(manifests, service, { tagged, removed }) {
  const upload = `${href('upload')}?${new URLSearchParams(manifests.map(({ asset }) => ['asset', asset]))}`;
  return [
    may(service, 'write') && button([icon('tag'), 'Edit tags'], () => editTags(manifests, tagged), { 'data-key': 'tags' }),
    may(service, 'write') && h('a', { class: 'button', href: upload }, icon('upload'), `New version${manifests.length > 1 ? 's' : ''}`),
    may(service, 'admin') && button([icon('bin'), 'Remove'], () => remove(manifests, removed), { 'data-key': 'remove' }),
  ];
}

/**
 * Returns the controls for an asset's own page.
 * @param {Manifest} manifest
 * @param {import('./types.js').Visit} visit
 */
export const assetControls = (manifest, { service, signal, reload }) => manageControls([manifest], service, {
  tagged: () => signal.aborted || reload(),
  removed: () => signal.aborted || location.replace(href('', { removed: 'true', sort: 'date' })),
});
