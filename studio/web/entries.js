// The settings that are lists, rules and block colours: what can be added to each, and how an entry reads.
import { count } from './format.js';
import { decimal, figure, whole } from './setting-kinds.js';

/** @typedef {import('./types.js').ListEntry} ListEntry */

/**
 * An Effect is one thing that an entry can do. It has a fixed value, or reads one that is typed.
 * @typedef {object} Effect
 * @property {string} label
 * @property {string} key
 * @property {string | boolean} [value]
 * @property {(text: string) => unknown} [parse]
 * @property {(value: string | number | boolean) => string} [say]
 * @property {string} [example]
 */

/**
 * @typedef {object} EntryKind
 * @property {string} noun
 * @property {string[][]} selectors Keys with their labels.
 * @property {string} example Of a name.
 * @property {Effect[]} effects
 * @property {string[]} [picked] The keys that are not typed, since picking a part on an asset's page sets them.
 */

/** @param {string} text */
function colour(text) {
  if (!/^#?([\da-f]{3}){1,2}$/i.test(text)) throw new Error('Give a colour such as #c0392b.');
  return text.replace(/^#?/, '#');
}

/** @type {Record<string, EntryKind>} */
export const entryKinds = {
  rules: {
    noun: 'rule',
    selectors: [['name', 'Node or material'], ['node', 'Node'], ['material', 'Material']],
    example: 'Wheel*',
    picked: ['exact', 'namesake'],
    effects: [
      { label: 'Lock it', key: 'lock', value: true },
      { label: 'Remove it', key: 'remove', value: true },
      { label: 'Give it a weight', key: 'weight', parse: decimal(0.01, 100).parse, example: '2', say: n => `Weight ${figure(Number(n))}` },
      { label: 'Give it a triangle count', key: 'faces', parse: whole().parse, example: '800', say: n => `${count(Number(n))} triangles` },
      { label: 'Keep its textures', key: 'keepTextures', value: true },
      { label: 'Do not join it', key: 'join', value: false },
      { label: 'Draw it', key: 'role', value: 'visual' },
      { label: 'Make it a collider', key: 'role', value: 'collider' },
      { label: 'Make it a navmesh', key: 'role', value: 'navmesh' },
      { label: 'Make it an occluder', key: 'role', value: 'occluder' },
      { label: 'Make it a trigger', key: 'role', value: 'trigger' },
      { label: 'Unlock it', key: 'lock', value: false },
      { label: 'Do not remove it', key: 'remove', value: false },
      { label: 'Let its textures change', key: 'keepTextures', value: false },
      { label: 'Let it be joined', key: 'join', value: true },
    ],
  },
  blockColours: {
    noun: 'block colour',
    selectors: [['name', 'Block']],
    example: '*_planks',
    effects: [
      { label: 'Give it a colour', key: 'colour', parse: colour, example: '#c0392b', say: value => `Colour ${value}` },
      ...['matte', 'glossy', 'metal', 'glass', 'glow'].map(value => ({ label: `Make it ${value}`, key: 'finish', value })),
      { label: 'Leave it empty', key: 'empty', value: true },
      { label: 'Do not leave it empty', key: 'empty', value: false },
    ],
  },
};

/**
 * Puts an entry in words, such as "Material “paint”: lock it, weight 2".
 * @param {string} list The setting's name.
 * @param {ListEntry} entry
 */
export function entryWords(list, entry) {
  const { selectors, effects } = entryKinds[list];
  const selected = selectors.filter(([key]) => key in entry).map(([key, label]) => `${label} “${entry[key]}”`);
  const done = effects
    .filter(({ key, value }) => key in entry && (value === undefined || String(value) === String(entry[key]).toLowerCase()))
    .map(({ key, label, say }) => (say?.(entry[key]) ?? label).replace(/^./, first => first.toLowerCase()));
  const exactly = `${selected.join(' with ') || 'The part with no name'}${entry.namesake ? ` (${entry.namesake})` : ''} alone`;
  return `${entry.exact ? exactly : selected.join(' with ')}: ${done.join(', ')}`;
}

/**
 * Returns a list with later entries added. An earlier one that selects the same gives up what they set anew, and goes if that is all.
 * @param {string} list The setting's name.
 * @param {unknown} earlier
 * @param {unknown} later
 * @returns {ListEntry[]}
 */
export function joinedEntries(list, earlier, later) {
  const { selectors, picked = [] } = entryKinds[list];
  const selecting = [...selectors.map(([key]) => key), ...picked];
  const [old, added] = /** @type {ListEntry[][]} */ ([earlier ?? [], later ?? []]);
  const kept = old.map(entry => {
    const heirs = added.filter(other => selecting.every(key => other[key] === entry[key]));
    return Object.entries(entry).filter(([key]) => selecting.includes(key) || !heirs.some(heir => key in heir));
  });
  return [...kept.filter(pairs => pairs.some(([key]) => !selecting.includes(key))).map(pairs => Object.fromEntries(pairs)), ...added];
}
