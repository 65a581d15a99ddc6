// A rig's parts and variants, each with a picture.
import { artifact } from './api.js';
import { fill, h } from './dom.js';
import { elevations } from './elevation.js';
import { counted } from './format.js';
import { readPalette, readVox } from './vox.js';
import { panel } from './widgets.js';
import { complaint } from './words.js';

/**
 * @param {import('./types.js').Manifest} manifest
 * @param {AbortSignal} signal
 */
export function rigPanel({ artifacts, parts, variants }, signal) {
  /** @type {Map<string, Promise<import('./vox.js').Model[]>>} */
  const files = new Map();
  /** @param {string} name */
  function models(name) {
    const file = artifacts.find(other => other.name === name);
    if (file && !files.has(name)) {
      files.set(name, artifact(file.sha256, signal).then(async blob => readVox(await blob.arrayBuffer(), file.voxelToAsset)));
    }
    return files.get(name) ?? [];
  }

  /** @type {(names: string[], palette?: string) => Promise<import('./vox.js').Model[]>} */
  async function recoloured(names, palette) {
    const all = (await Promise.all(names.map(models))).flat();
    const file = artifacts.find(other => other.name === palette);
    if (!file) return all;
    const colours = await readPalette(await artifact(file.sha256, signal));
    return all.map(model => ({ ...model, palette: colours }));
  }

  /**
   * A rig may have a hundred variants, so each is fetched and drawn when it comes into view.
   * @type {(name: string, names: string[], lines: string[], palette?: string) => HTMLElement}
   */
  const tile = (name, names, lines, palette) => {
    const picture = h('div', { class: 'thumbnail', role: 'img', 'aria-label': `${name}, from the front and the side` });
    const observer = new IntersectionObserver(entries => {
      if (!entries.some(entry => entry.isIntersecting)) return;
      observer.disconnect();
      recoloured(names, palette).then(elevations, error => h('p', 'aside', complaint(error))).then(drawn => fill(picture, drawn));
    }, { rootMargin: '800px' });
    observer.observe(picture);
    return h('li', '', picture, h('span', 'name', name), lines.map(line => h('span', 'aside', line)));
  };

  /** @param {import('./types.js').Variant} variant */
  function variantTile({ name, parts: changed, changedVoxels, shell, palette }) {
    const kept = parts.filter(part => shell || !changed.some(other => other.part === part.name));
    return tile(name, [...kept, ...changed].map(part => part.artifact), [
      `Changes ${counted(changedVoxels.reduce((sum, n) => sum + n, 0), 'voxel')}`,
      palette ? 'Another palette' : `${shell ? 'A shell on' : 'In'} ${changed.map(({ part }) => part).join(', ')}`,
    ], palette);
  }

  /** @param {import('./types.js').Part} part */
  const partTile = ({ name, artifact: file, voxels, parent }) =>
    tile(name, [file], [counted(voxels, 'voxel'), parent === undefined ? 'The root' : `Moves with ${parent}`]);
  return h('div', 'stack',
    panel('The rig’s parts', h('ul', 'tiles large', parts.map(partTile))),
    variants.length > 0 && panel('Variants', h('ul', 'tiles large',
      tile('No variant', parts.map(part => part.artifact), ['The rig as it is']),
      variants.map(variantTile))));
}
