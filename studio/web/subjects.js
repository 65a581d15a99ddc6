// What a manifest has to show.
import { counted } from './format.js';

/** @typedef {import('./types.js').Manifest} Manifest */

/** @type {Record<string, string>} */
export const viewLabels = {
  source: 'Source',
  result: 'Result',
  wireframe: 'Wireframe',
  voxels: 'Voxels',
  error: 'Error',
  collision: 'Collision',
  atlas: 'Atlas',
};

/**
 * Lists the views of what was baked. An import has none.
 * @param {Manifest} manifest
 */
export function viewsOf({ artifacts, unbaked }) {
  const has = (/** @type {string[]} */ ...kinds) => !unbaked && artifacts.some(({ kind }) => kinds.includes(kind));
  const mesh = has('mesh');
  const shown = { result: mesh, wireframe: mesh, voxels: has('voxels', 'blocks'), error: mesh, collision: has('collision'), atlas: mesh };
  return Object.entries(shown).flatMap(([view, there]) => there ? [view] : []);
}

/**
 * Returns the view that stands for an asset.
 * @param {Manifest} manifest
 */
export const mainView = manifest => viewsOf(manifest).find(view => view !== 'collision') ?? 'source';

/**
 * Lists the levels of detail of a view, from their own files or from a chain, the finest first.
 * @param {Manifest} manifest
 * @param {string} view
 * @returns {{name: string, holds: string, errorMetres?: number}[]}
 */
export function levelsOf({ artifacts }, view) {
  const named = (/** @type {RegExp} */ pattern) => artifacts.filter(({ name }) => pattern.test(name));
  const blocks = named(/^blocks(\.lod\d+)?\.glb$/);
  const voxels = blocks.length > 0 ? blocks : named(/^voxels(\.lod\d+)?\.vox$/);
  const files = view === 'voxels' ? voxels : named(/^(model(\.lod\d+)?|impostor)\.glb$/);
  /** @type {(file: import('./types.js').Artifact) => import('./types.js').Level[]} */
  const levelsIn = file => file.levels?.length ? file.levels : [{ ...file, impostor: file.kind === 'impostor' }];
  return files.flatMap(levelsIn).map(({ impostor, triangles, voxels, errorMetres }, at) => ({
    name: impostor ? 'Impostor' : `Level ${at}`,
    holds: voxels === undefined ? counted(triangles ?? 0, 'triangle') : counted(voxels, 'voxel'),
    errorMetres,
  }));
}

/**
 * Returns the parts that the service's views number: a voxel source's own, or else a mesh's.
 * @param {Manifest} manifest
 */
export const numberedParts = ({ source, parts, meshParts }) => source.voxels ? parts : meshParts;
