// What differs between two revisions' manifests.
import { cost } from './budget.js';
import { h } from './dom.js';
import { entryWords } from './entries.js';
import { findingNotices } from './findings.js';
import { bytes, count, percent } from './format.js';
import { allSettings, givenIn, worded } from './settings.js';
import { badge, panel } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./dom.js').Child} Child */

/** @type {[string, (manifest: Manifest) => number | undefined, (n: number) => string][]} */
const figures = [
  ['Triangles', manifest => cost(manifest).triangles, count],
  ['Voxels', ({ artifacts }) => artifacts.find(({ kind }) => kind === 'voxels')?.voxels, count],
  ['File', manifest => cost(manifest).sizeBytes, bytes],
  ['GPU memory', manifest => cost(manifest).gpuBytes, bytes],
  ['Draw calls', manifest => cost(manifest).drawCalls, count],
  ['Match when lit', ({ quality }) => quality?.litDb || undefined, n => `${n.toFixed(1)}\u00a0dB`],
  ['Outline changed', ({ quality }) => quality?.outlinePercent, percent],
  ['Source’s file', ({ source }) => source.sizeBytes, bytes],
  ['Source’s triangles', ({ source }) => source.triangles, count],
];

/**
 * Makes a table that keeps its columns on a narrow screen, as they are what is compared.
 * @param {string} corner
 * @param {Manifest[]} manifests
 * @param {[string, ...(Child | Child[])[]][]} rows
 */
const sideBySide = (corner, manifests, rows) => h('table', 'beside',
  h('thead', {}, h('tr', {}, [corner, ...manifests.map(({ revision }) => `Revision ${revision}`)].map(label => h('th', {}, label)))),
  h('tbody', {}, rows.map(([label, ...cells]) => h('tr', {}, h('th', { scope: 'row' }, label), cells.map(cell => h('td', {}, cell))))));

/**
 * @param {Manifest} left
 * @param {Manifest} right
 */
export function figureChanges(left, right) {
  return panel('Figures', sideBySide('Figure', [left, right], figures.flatMap(([label, read, write]) => {
    const [before, after] = [read(left), read(right)];
    if (before === undefined && after === undefined) return [];
    const [was, is] = [before, after].map(figure => figure === undefined ? '–' : write(figure));
    const isAmount = write === count || write === bytes;
    return [[label, was, was === is ? is : [h('b', '', is), isAmount && before && after ? h('p', 'aside', growth(before, after)) : null]]];
  })));
}

/**
 * @param {number} before
 * @param {number} after
 */
const growth = (before, after) => `${after > before ? '+' : '−'}${percent(100 * Math.abs(after / before - 1))}`;

/**
 * @param {Manifest} left
 * @param {Manifest} right
 */
export function settingChanges(left, right) {
  const recipes = [left, right].map(({ recipe }) => givenIn(/** @type {import('./types.js').Settings} */ (recipe)));
  /** @type {[string, ...Child[]][]} */
  const rows = allSettings
    .filter(({ name }) => JSON.stringify(recipes[0][name]) !== JSON.stringify(recipes[1][name]))
    .map(setting => {
      const [was, is] = recipes.map(recipe => linesOf(setting, recipe[setting.name]));
      if (was.join() === is.join()) is.push('with other details');
      return [setting.label, ...[was, is].map(lines => h('ul', '', lines.map(line => h('li', '', line))))];
    });
  const tags = [left, right].map(manifest => manifest.tags.toSorted().join(', ') || '–');
  if (tags[0] !== tags[1]) rows.push(['Tags', ...tags]);
  const sameSource = left.source.sha256 === right.source.sha256;
  return panel('Settings that differ',
    rows.length > 0 ? sideBySide('Setting', [left, right], rows) : h('p', '', 'Both have the same settings.'),
    h('p', 'aside', sameSource ? 'Both were made from the same source.' : 'They were made from different sources.'));
}

/**
 * @param {import('./settings.js').Setting} setting
 * @param {import('./types.js').Settings[string] | undefined} value
 */
function linesOf(setting, value) {
  if (value === undefined) return ['Not set'];
  if (setting.kind.control !== 'entries') return [worded(setting, value)];
  return /** @type {import('./types.js').ListEntry[]} */ (value).map(entry => entryWords(setting.name, entry));
}

/**
 * @param {Manifest} left
 * @param {Manifest} right
 */
export const findingChanges = (left, right) =>
  panel('Findings', h('div', 'halves', findingsBeside(left, right), findingsBeside(right, left)));

/**
 * Lists a revision's findings, and marks the kinds that the other lacks.
 * @param {Manifest} manifest
 * @param {Manifest} other
 */
const findingsBeside = ({ revision, findings }, other) => h('div', 'stack',
  h('h3', '', `Revision ${revision}`),
  findingNotices(findings, code => !other.findings.some(finding => finding.code === code) && badge('warn', 'Only here')));
