// What an asset costs, against its budgets.
import { h } from './dom.js';
import { bytes, count } from './format.js';
import { bar } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

/**
 * Returns what a game pays: the first artifact, or the source if there is none.
 * @param {Manifest} manifest
 * @returns {import('./types.js').Cost}
 */
export const cost = manifest => manifest.artifacts.find(artifact => artifact.kind !== 'preview') ?? manifest.source;

/**
 * @param {string} label
 * @param {number} figure
 * @param {number} limit
 * @param {(n: number) => string} write
 */
export function meter(label, figure, limit, write) {
  const share = figure / limit;
  const track = bar(share, label, 'meter');
  track.ariaValueText = `${write(figure)} of ${write(limit)}`;
  return h('div', `meter ${share > 1 ? 'bad' : share > 0.9 ? 'warn' : 'good'}`,
    h('span', '', label), h('span', '', h('b', '', write(figure)), `${share > 1 ? ', over' : ' of'} ${write(limit)}`), track);
}

/** @param {Manifest} manifest */
export function meters(manifest) {
  const { triangles, voxels, sizeBytes, gpuBytes } = cost(manifest);
  const { recipe } = manifest;
  return h('div', 'meters',
    voxels ? meter('Voxels', voxels, recipe.maxVoxels, count) : meter('Triangles', triangles ?? 0, recipe.maxFaces, count),
    meter('File', sizeBytes, recipe.maxBytes, bytes),
    gpuBytes ? meter('GPU', gpuBytes, recipe.maxGpuBytes, bytes) : null);
}
