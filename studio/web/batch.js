// Describes a re-export, in words and as CSV.
import { h } from './dom.js';
import { bytes, count, counted } from './format.js';
import { described, givenIn } from './settings.js';

/** @typedef {import('./types.js').Reexport} Reexport */
/** @typedef {import('./types.js').BakeLimits} BakeLimits */

/** @param {import('./types.js').Footprint | undefined} figures */
export const footprint = figures =>
  !figures ? '–' : [bytes(figures.sizeBytes), figures.triangles && counted(figures.triangles, 'triangle')].filter(Boolean).join(' · ');

/** @param {string[][]} figures Terms with their values. */
export const figureList = figures =>
  h('dl', 'figures', figures.map(([term, value]) => h('div', '', h('dt', '', term), h('dd', '', value))));

/**
 * Says which assets a re-export selects.
 * @param {Reexport} reexport
 * @param {string[]} reach The prefixes of the token that asks for it.
 */
export function scope({ all, prefix, tags = [], overBudget, outdated }, reach) {
  const starts = reach.length > 0 ? reach.flatMap(own => within(own, prefix ?? '')) : prefix ? [prefix] : [];
  const conditions = [
    (all || prefix) && starts.length > 0 && `start with ${[...new Set(starts)].map(start => `“${start}”`).join(' or ')}`,
    ...tags.map(tag => `are tagged “${tag}”`),
    overBudget && 'are over budget',
    outdated && 'are outdated',
  ].filter(Boolean);
  if (conditions.length > 0) return `Assets that ${conditions.join(' and ')}`;
  return all ? 'All assets' : 'Chosen assets';
}

/** @type {(a: string, b: string) => string[]} Returns the prefix of the ids that start with both, if any can. */
const within = (a, b) => a.startsWith(b) ? [a] : b.startsWith(a) ? [b] : [];

/**
 * Lists every setting that a re-export gives.
 * @param {Reexport} reexport
 */
export const changes = ({ recipe }) => described(givenIn(recipe)).join(' · ') || 'No setting is changed';

/** @param {BakeLimits} limits */
export function limitsInWords({ profile, targetFaces, maxFaces, maxBytes, maxGpuBytes }) {
  const aim = targetFaces === maxFaces ? '' : `, aiming for ${count(targetFaces)} triangles`;
  return `Limits of ${counted(maxFaces, 'triangle')}, ${bytes(maxBytes)} and ${bytes(maxGpuBytes)} of GPU memory (${profile}${aim}).`;
}

/** @param {BakeLimits} limits */
export const limitFigures = ({ profile, targetFaces, maxFaces, maxBytes, maxGpuBytes, maxTextureSize, maxVoxels }) => [
  ['Profile', profile],
  ['Triangle target', count(targetFaces)],
  ['Triangle limit', count(maxFaces)],
  ['Largest file', bytes(maxBytes)],
  ['GPU memory', bytes(maxGpuBytes)],
  ['Largest texture', `${count(maxTextureSize)} px`],
  ['Most voxels', count(maxVoxels)],
];

/**
 * The byte-order mark is for spreadsheets, and "'" goes before text that they would take for a formula.
 * @param {import('./types.js').BatchItem[]} items
 */
export function csv(items) {
  const rows = [
    [
      'asset', 'state', 'bytes before', 'bytes after', 'triangles before', 'triangles after', 'reason', 'message',
      'profile', 'triangle target', 'triangle limit', 'byte limit', 'GPU byte limit', 'texture size limit', 'voxel limit',
    ],
    ...items.map(({ asset, state, before, after, failure, limits }) => [
      asset, state, before?.sizeBytes, after?.sizeBytes, before?.triangles, after?.triangles, failure?.reason, failure?.message,
      limits?.profile, limits?.targetFaces, limits?.maxFaces, limits?.maxBytes, limits?.maxGpuBytes,
      limits?.maxTextureSize, limits?.maxVoxels,
    ]),
  ];
  /** @param {string | number | undefined} value */
  const cell = value => typeof value === 'string' ? `"${value.replace(/^[=+\-@\t\r]/, '\'$&').replaceAll('"', '""')}"` : value;
  return new Blob(['\ufeff', ...rows.map(row => `${row.map(cell).join(',')}\r\n`)], { type: 'text/csv' });
}
