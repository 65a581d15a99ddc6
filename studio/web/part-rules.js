// Gathers rules for single parts, to bake the asset again with. They are kept in the page's address, so Back and a reload lose none.
import { fill, h, keepingFocus } from './dom.js';
import { counted } from './format.js';
import { icon } from './icons.js';
import { recipeText } from './settings.js';
import { button, form } from './widgets.js';

/** @typedef {import('./types.js').MeshPart} MeshPart */
/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {{lock?: boolean, weight?: number, remove?: boolean}} Effect */
/** @typedef {Effect & {exact?: boolean, node?: string, material?: string, namesake?: number}} Rule */

/**
 * Returns what an exact rule gives to select a part.
 * @param {MeshPart} part
 */
export const selectorOf = ({ node, sourceNode, material, namesake }) =>
  ({ exact: true, node: sourceNode || node || undefined, material: material || undefined, namesake });

/** @param {Rule} rule */
const ruleKey = ({ exact, node, material, namesake }) => JSON.stringify([exact, node, material, namesake]);
const keyOf = (/** @type {MeshPart} */ part) => ruleKey(selectorOf(part));
const rulesOf = (/** @type {Manifest} */ { recipe }) => /** @type {Rule[]} */ (recipe.rules ?? []);

/**
 * Returns a part's name, which tells it from any others with the same.
 * @param {MeshPart} part
 */
export const partName = ({ node, sourceNode, material, namesake }) =>
  `${sourceNode || node || material || 'No name'}${namesake ? ` (${namesake})` : ''}`;

/**
 * Returns what a part's own rules did to it in the bake. Rules with patterns are left out.
 * @param {Manifest} manifest
 * @param {MeshPart} part
 * @returns {Effect}
 */
export function effectOn(manifest, part) {
  const key = keyOf(part);
  return Object.assign({}, ...rulesOf(manifest).filter(rule => rule.exact && ruleKey(rule) === key));
}

/** @param {Effect} effect */
function effectWords({ lock, remove, weight }) {
  if (weight) return `Weight ${weight} for`;
  if (remove || lock) return remove ? 'Remove' : 'Lock';
  return lock === false ? 'Unlock' : 'Bring back';
}

/**
 * Reads the rules in an address, without those that cannot be read or that the asset has been baked with since.
 * @param {Manifest} manifest
 * @param {URLSearchParams} query
 * @returns {{part: MeshPart, effect: Effect}[]}
 */
const rulesIn = (manifest, query) => query.getAll('rule').flatMap(text => {
  try {
    const { exact, node, material, namesake, ...effect } = JSON.parse(text);
    const part = manifest.meshParts.find(other => keyOf(other) === ruleKey({ exact, node, material, namesake }));
    if (!part) return [];
    const before = effectOn(manifest, part);
    return JSON.stringify({ ...before, ...effect }) === JSON.stringify(before) ? [] : [{ part, effect }];
  } catch {
    return [];
  }
});

/**
 * @param {Manifest} manifest
 * @param {URLSearchParams} query
 */
export function partRules(manifest, query) {
  const { asset, meshParts } = manifest;
  /** A part has one rule, by its selector. */
  const gathered = new Map(rulesIn(manifest, query).map(rule => [keyOf(rule.part), rule]));
  const offers = h('div', 'offers');
  const invitation = h('p', 'aside', 'Select a part, here or in the picture, to lock, weight or remove it.');
  const list = h('div', 'gathered');
  const element = h('div', 'part-rules', offers, list);
  /** @type {MeshPart | undefined} */
  let selected;

  const isRemoved = (/** @type {MeshPart} */ part) => part.facesAfter === 0 && rulesOf(manifest).some(({ remove }) => remove);
  const queryWith = (/** @type {string} */ name) =>
    new URLSearchParams([[name, asset], ...[...gathered.values()].map(rule => ['rule', written(rule)])]);

  /** @type {(part: MeshPart, effect?: Effect) => void} */
  function set(part, effect) {
    if (effect) gathered.set(keyOf(part), { part, effect });
    else gathered.delete(keyOf(part));
    history.replaceState(null, '', `#/asset?${queryWith('id')}`);
    show();
  }

  /** @param {MeshPart} part */
  function offersFor(part) {
    const { effect = {} } = gathered.get(keyOf(part)) ?? {};
    const before = effectOn(manifest, part);
    /** @type {(label: string, name: 'lock' | 'remove', value: boolean) => HTMLElement} */
    function toggle(label, name, value) {
      const isChosen = effectWords(effect) === effectWords({ [name]: value }) && name in effect;
      return button(label, () => set(part, isChosen ? undefined : { [name]: value }), { 'aria-pressed': `${isChosen}`, 'data-key': name });
    }
    const value = effect.weight ?? before.weight ?? 2;
    const weight = h('input', { type: 'number', min: 0.01, max: 100, step: 'any', required: true, value, 'aria-label': 'Weight' });
    weight.dataset.key = 'weight';
    const alike = meshParts.filter(other => keyOf(other) === keyOf(part)).length;
    return [
      h('div', 'actions',
        before.lock && !isRemoved(part) ? toggle('Unlock part', 'lock', false) : toggle('Lock part', 'lock', true),
        isRemoved(part) ? toggle('Bring it back', 'remove', false) : meshParts.length > alike && toggle('Remove part', 'remove', true)),
      form(() => set(part, { weight: weight.valueAsNumber }), 'weight',
        weight, h('button', { 'data-key': 'weigh' }, 'Set weight')),
      h('p', 'aside', 'A lock keeps it as it is. A weight of 2 about doubles its share of the triangles.'),
      alike > 1 && h('p', 'aside', `A rule holds for all ${alike} parts that have these names.`),
    ];
  }

  /**
   * A later rule wins only in what it sets, so it must undo an earlier one that locks or removes.
   * @param {{part: MeshPart, effect: Effect}} rule
   */
  function written({ part, effect }) {
    const unlock = effect.weight && rulesOf(manifest).some(({ lock }) => lock) && { lock: false };
    return recipeText({ ...selectorOf(part), ...unlock, ...isRemoved(part) && { remove: false }, ...effect });
  }

  function show() {
    const rows = [...gathered.values()].map(({ part, effect }) => {
      const words = `${effectWords(effect)} ${partName(part)}${part.node && part.material ? `, ${part.material}` : ''}`;
      const undo = button(icon('close'), () => set(part), { class: 'quiet square', 'aria-label': `Undo: ${words}` });
      return h('li', '', h('span', '', words), undo);
    });
    keepingFocus(element, () => {
      fill(offers, selected ? offersFor(selected) : invitation);
      fill(list, rows.length > 0 && [
        h('ul', { 'aria-label': 'New rules' }, rows),
        h('a', { class: 'button primary', href: `#/rebake?${queryWith('asset')}` }, `Bake again with ${counted(rows.length, 'rule')}`),
      ]);
    });
  }

  show();
  return {
    element,
    /** @param {MeshPart | undefined} part */
    select(part) {
      selected = part;
      show();
    },
  };
}
