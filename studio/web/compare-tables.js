// What differs between two revisions' manifests.
import { cost } from './budget.js';
import { h } from './dom.js';
import { bytes, count, percent, sentence } from './format.js';
import { allSettings, givenIn, worded } from './settings.js';
import { badge, notice, panel } from './widgets.js';
import { title } from './words.js';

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
  const [before, after] = [left, right].map(({ recipe }) => givenIn(recipe));
  /** @type {[string, ...Child[]][]} */
  const rows = allSettings
    .filter(({ name }) => JSON.stringify(before[name]) !== JSON.stringify(after[name]))
    .map(setting => [setting.label, ...[before, after].map(recipe => setting.name in recipe ? valueOf(setting, recipe[setting.name]) : '–')]);
  const tags = [left, right].map(manifest => manifest.tags.toSorted().join(', ') || '–');
  if (tags[0] !== tags[1]) rows.push(['Tags', ...tags]);
  const sameSource = left.source.sha256 === right.source.sha256;
  return panel('Settings that differ',
    rows.length > 0 ? sideBySide('Setting', [left, right], rows) : h('p', '', 'Both have the same settings.'),
    h('p', 'aside', sameSource ? 'Both were made from the same source.' : 'They were made from different sources.'));
}

/**
 * Spells out the entries of a list such as the rules, since two lists can differ and be of one length.
 * @param {import('./settings.js').Setting} setting
 * @param {import('./types.js').Settings[string]} value
 */
function valueOf(setting, value) {
  if (!Array.isArray(value) || typeof value[0] !== 'object') return worded(setting, value);
  return h('ul', '', value.map(entry => h('li', '', spelled(entry))));
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function spelled(value) {
  if (Array.isArray(value)) return `(${value.map(spelled).join('; ')})`;
  if (typeof value !== 'object' || !value) return String(value);
  const given = Object.entries(value).filter(([, each]) => !Array.isArray(each) || each.length > 0);
  return given.map(([name, each]) => `${name}: ${spelled(each)}`).join(', ');
}

/**
 * @param {Manifest} left
 * @param {Manifest} right
 */
export const findingChanges = (left, right) => panel('Findings', h('div', 'halves', findingsBeside(left, right), findingsBeside(right, left)));

/**
 * Lists a revision's findings, first those of a kind that the other lacks.
 * @param {Manifest} manifest
 * @param {Manifest} other
 */
function findingsBeside({ revision, findings }, other) {
  const shared = (/** @type {string} */ code) => other.findings.some(finding => finding.code === code);
  const codes = [...new Set(findings.map(({ code }) => code))].sort((a, b) => Number(shared(a)) - Number(shared(b)));
  return h('div', { class: 'stack', role: 'group', 'aria-label': `Findings of revision ${revision}` },
    h('h3', '', `Revision ${revision}`),
    codes.length === 0 && notice('good', 'Nothing was dropped, repaired or relaxed.'),
    codes.map(code => {
      const alike = findings.filter(finding => finding.code === code);
      const [first, ...rest] = alike.map(({ message }) => h('p', '', sentence(message)));
      return notice(alike[0].severity === 'info' ? 'plain' : 'warn',
        h('strong', { title: code }, title(code), !shared(code) && badge('busy', 'Only here')),
        first,
        rest.length > 0 && h('details', {}, h('summary', {}, `${count(rest.length)} more like this`), rest));
    }));
}
