// Gathers rules for single parts, to bake the asset again with.
import { fill, h, keepingFocus } from './dom.js';
import { counted } from './format.js';
import { icon } from './icons.js';
import { recipeText } from './settings.js';
import { button, form } from './widgets.js';

/** @typedef {import('./types.js').MeshPart} MeshPart */
/** @typedef {{lock?: boolean, weight?: number, remove?: boolean}} Effect */

/**
 * Returns what an exact rule gives to select a part.
 * @param {MeshPart} part
 */
export const selectorOf = ({ node, sourceNode, material, namesake }) =>
  ({ exact: true, node: sourceNode || node || undefined, material: material || undefined, namesake });

/**
 * Returns a part's name, which tells it from any others with the same.
 * @param {MeshPart} part
 */
export const partName = ({ node, sourceNode, material, namesake }) =>
  `${sourceNode || node || material || 'No name'}${namesake ? ` (${namesake})` : ''}`;

/** @param {Effect} effect */
const effectWords = ({ lock, remove, weight }) => lock ? 'Lock' : remove ? 'Remove' : `Weight ${weight} for`;

/** @param {import('./types.js').Manifest} manifest */
export function partRules({ asset, recipe, meshParts }) {
  /** @type {Map<string, {part: MeshPart, effect: Effect}>} A part has one rule, by its selector. */
  const gathered = new Map();
  const keyOf = (/** @type {MeshPart} */ part) => JSON.stringify(selectorOf(part));
  const offers = h('div', 'offers');
  const invitation = h('p', 'aside', 'Select a part, here or in the picture, to lock, weight or remove it.');
  const list = h('div', 'gathered');
  const element = h('div', 'part-rules', offers, list);
  /** @type {MeshPart | undefined} */
  let selected;

  /** @type {(part: MeshPart, effect?: Effect) => void} */
  function set(part, effect) {
    if (effect) gathered.set(keyOf(part), { part, effect });
    else gathered.delete(keyOf(part));
    show();
  }

  /** @param {MeshPart} part */
  function offersFor(part) {
    const { effect } = gathered.get(keyOf(part)) ?? {};
    /** @type {(label: string, name: 'lock' | 'remove') => HTMLElement} */
    const toggle = (label, name) => button(label, () => set(part, effect?.[name] ? undefined : { [name]: true }),
      { 'aria-pressed': String(Boolean(effect?.[name])), 'data-key': name });
    const value = effect?.weight ?? 2;
    const weight = h('input', { type: 'number', min: 0.01, max: 100, step: 'any', required: true, value, 'aria-label': 'Weight' });
    weight.dataset.key = 'weight';
    const alike = meshParts.filter(other => keyOf(other) === keyOf(part)).length;
    return [
      h('div', 'actions',
        toggle('Lock part', 'lock'),
        meshParts.length > alike && toggle('Remove part', 'remove')),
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
    const earlier = /** @type {Effect[]} */ (recipe.rules ?? []);
    const unlock = effect.weight && earlier.some(({ lock }) => lock) && { lock: false };
    const restore = part.facesAfter === 0 && earlier.some(({ remove }) => remove) && { remove: false };
    return recipeText({ ...selectorOf(part), ...unlock, ...restore, ...effect });
  }

  function show() {
    const rules = [...gathered.values()];
    const query = new URLSearchParams([['asset', asset], ...rules.map(rule => ['rule', written(rule)])]);
    const rows = rules.map(({ part, effect }) => {
      const words = `${effectWords(effect)} ${partName(part)}${part.node && part.material ? `, ${part.material}` : ''}`;
      const undo = button(icon('close'), () => set(part), { class: 'quiet square', 'aria-label': `Undo: ${words}` });
      return h('li', '', h('span', '', words), undo);
    });
    keepingFocus(element, () => {
      fill(offers, selected ? offersFor(selected) : invitation);
      fill(list, rules.length > 0 && [
        h('ul', { 'aria-label': 'New rules' }, rows),
        h('a', { class: 'button primary', href: `#/rebake?${query}` }, `Bake again with ${counted(rules.length, 'rule')}`),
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
