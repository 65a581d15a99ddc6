// An asset's files, and the names that they are saved under.
import { artifact } from './api.js';
import { h, save } from './dom.js';
import { bytes, counted } from './format.js';
import { icon } from './icons.js';
import { button, notice, panel, table } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./types.js').Artifact} Artifact */

/** @type {Record<string, string>} */
const contents = { preview: 'The thumbnail', palette: 'A variant’s colours' };

/**
 * Returns the name to save one of an asset's files under. For "props/crate", model.lod1.glb is props-crate.lod1.glb.
 * @param {string} asset
 * @param {string} file
 */
export function downloadName(asset, file) {
  const stem = asset.replace(/[/\\:*?"<>|\s]*[/\\:*?"<>|][/\\:*?"<>|\s]*/g, '-').replace(/^[-.\s]+|[-.\s]+$/g, '') || 'asset';
  const own = file.replace(/^(model|voxels)\./, '').replace(/^(part|variant)s\//, '$1.');
  return `${stem}.${own}`;
}

/**
 * @param {Manifest} manifest
 * @param {Artifact} file
 */
export const download = async ({ asset }, file) => save(await artifact(file.sha256), downloadName(asset, file.name));

/** @param {Manifest} manifest */
export function filesPanel(manifest) {
  /** @type {(name: string, holds: string, size: number, action: () => unknown) => import('./dom.js').Child[]} */
  const row = (name, holds, size, action) => [
    h('span', 'name', name), holds, bytes(size),
    button(icon('download'), action, { class: 'quiet square', 'aria-label': `Download ${name}` }),
  ];
  const holds = (/** @type {Artifact} */ { kind, triangles, voxels }) =>
    voxels !== undefined ? counted(voxels, 'voxel') : triangles !== undefined ? counted(triangles, 'triangle') : contents[kind] ?? kind;
  const json = new Blob([JSON.stringify(manifest, null, 2)], { type: 'application/json' });
  const requires = [...new Set(manifest.artifacts.flatMap(file => file.requires ?? []))];
  const needs = requires.length > 0 && notice('plain', `A game’s loader must support ${requires.join(', ')}.`);
  return panel('Files', needs, table(['Name', 'Content', '#Size', ''], [
    ...manifest.artifacts.map(file => row(file.name, holds(file), file.sizeBytes, () => download(manifest, file))),
    row('manifest.json', 'Costs and recipe', json.size, () => save(json, downloadName(manifest.asset, 'manifest.json'))),
  ]));
}
