// The recipe that a revision was baked with, in the words of the form.
import { h, href } from './dom.js';
import { entryWords } from './entries.js';
import { fileSettings, givenIn, mainSettings, settingGroups, worded } from './settings.js';
import { panel } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./types.js').ListEntry} ListEntry */

/**
 * Lists the settings that a recipe has filled in, and that had nothing to act on.
 * @param {Manifest} manifest
 */
function idleSettings({ artifacts, source, parts }) {
  const made = (/** @type {string[]} */ ...kinds) => artifacts.some(({ kind }) => kinds.includes(kind));
  const voxelised = !source.voxels && made('voxels', 'blocks', 'qb');
  return [
    source.voxels ? ['textures', 'targetFaces'] : ['sourceVpm'],
    voxelised ? [] : ['fill'],
    voxelised || source.voxels ? [] : ['resolution', 'fitResolution', 'maxVoxels'],
    made('collision') ? [] : ['collision', 'maxHulls', 'concavity'],
    parts.length > 0 ? [] : ['maxParts'],
  ].flat();
}

/**
 * @param {Manifest} manifest
 * @param {boolean} mayBake
 */
export function recipePanel(manifest, mayBake) {
  const recipe = givenIn(/** @type {import('./types.js').Settings} */ (manifest.recipe));
  const idle = idleSettings(manifest);

  /** @param {import('./settings.js').Setting} setting */
  function rows(setting) {
    const { name, label, kind } = setting;
    if (!recipe[name] || idle.includes(name)) return [];
    if (kind.control !== 'entries') return [h('dt', '', label), h('dd', '', worded(setting, recipe[name]))];
    const entries = /** @type {ListEntry[]} */ (recipe[name]);
    return [h('dt', 'wide', label), ...entries.map(entry => h('dd', 'wide', entryWords(name, entry)))];
  }

  const groups = Object.entries({ 'In general': mainSettings, ...settingGroups, 'From a recipe file': fileSettings })
    .map(([heading, settings]) => ({ heading, facts: settings.flatMap(rows) }))
    .filter(({ facts }) => facts.length > 0);
  return panel('Recipe',
    manifest.unbaked && h('p', 'aside', 'The asset was only measured against these settings.'),
    h('div', 'recipe', groups.map(({ heading, facts }) => h('div', '', h('h3', '', heading), h('dl', 'facts', facts)))),
    mayBake && h('div', 'actions', h('a', { class: 'button', href: href('rebake', { asset: manifest.asset }) }, 'Change settings')));
}
