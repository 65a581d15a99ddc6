// The fields that say what a loadout must fit.
import { fill, h } from './dom.js';
import { count } from './format.js';
import { editLoadout } from './loadout.js';
import { engines } from './settings.js';
import { choice, field, panel, select } from './widgets.js';

/** @typedef {import('./loadout.js').Draft} Draft */

const megabyte = 1e6;
const largestLimit = 1e15;

/** @type {[name: string, label: string, unit: number][]} */
const limits = [
  ['assetBytes', 'Each file, MB', megabyte], ['totalBytes', 'All files, MB', megabyte],
  ['assetGpuBytes', 'GPU for each, MB', megabyte], ['totalGpuBytes', 'GPU for all, MB', megabyte],
  ['assetTriangles', 'Triangles of each', 1], ['totalTriangles', 'Triangles of all', 1],
  ['totalDrawCalls', 'Draw calls of all', 1],
];

/**
 * @param {import('./types.js').Service} service
 * @param {() => void} edited
 */
export function budgetForm({ profiles }, edited) {
  const profile = select([['', 'Default'], ...profiles.map(({ profile }) => [profile, profile])]);
  const engine = select([['', 'Any'], ...engines]);
  const allLevels = h('input', { type: 'checkbox' });
  const fields = limits.map(limit => limitField(...limit));
  profile.addEventListener('input', () => editLoadout(draft => Object.assign(draft, { profile: profile.value || undefined })));
  engine.addEventListener('input', () => editLoadout(draft => Object.assign(draft, { engine: engine.value || undefined })));
  allLevels.addEventListener('input', () => editLoadout(draft => Object.assign(draft, { allLevels: allLevels.checked || undefined })));

  /** @type {string | undefined} The profile whose limits the blank fields show. */
  let suggestedFor;
  const slips = h('div', 'aside problem');

  const element = panel('Budget',
    h('div', 'fields', field('Profile', profile), field('Engine', engine), fields.map(({ element }) => element)),
    slips,
    choice('Keep every level of detail loaded', allLevels));
  element.addEventListener('input', edited);

  return {
    element,
    /** @param {Draft} draft */
    show(draft) {
      profile.value = draft.profile ?? '';
      if (profile.value !== suggestedFor) for (const { suggest } of fields) suggest();
      engine.value = draft.engine ?? '';
      allLevels.checked = Boolean(draft.allLevels);
      for (const { show } of fields) show(draft.budget);
      fill(slips, fields.map(({ problem }) => problem() && h('p', '', problem())));
    },
    /** @param {Record<string, number>} resolved The limits that hold, of which a blank field shows its own. */
    suggest(resolved) {
      for (const { suggest } of fields) suggest(resolved);
      suggestedFor = profile.value;
    },
    problems: () => fields.some(({ problem }) => problem()) ? ['Correct the budget below.'] : [],
  };
}

/**
 * @param {string} name
 * @param {string} label
 * @param {number} unit
 */
function limitField(name, label, unit) {
  const [least, most] = [unit === 1 ? 1 : 0.001, largestLimit / unit];
  const input = h('input', { type: 'number', min: least, max: most, step: unit === 1 ? 1 : 'any' });
  /** @type {number | undefined} */
  let stored;
  input.addEventListener('input', () => {
    if (!input.validity.valid) return;
    stored = input.value ? Math.round(input.valueAsNumber * unit) : undefined;
    editLoadout(({ budget }) => Object.assign(budget, { [name]: stored }));
  });
  const range = () => input.validity.rangeOverflow ? `at most ${count(most)}` : `at least ${least}`;

  return {
    element: field(label, input),
    /** @param {Record<string, number>} budget */
    show(budget) {
      if (budget[name] !== stored) input.value = name in budget ? String(budget[name] / unit) : '';
      stored = budget[name];
      input.ariaInvalid = input.validity.valid ? null : 'true';
    },
    /** @param {Record<string, number>} [resolved] */
    suggest(resolved) {
      // The service answers with what was typed, which must not linger in a field that is then cleared.
      input.placeholder = resolved && stored === undefined ? count(resolved[name] / unit) : 'Default';
    },
    problem: () => !input.validity.valid && `“${label}” must be blank, or a ${unit === 1 ? 'whole number' : 'number'} of ${range()}.`,
  };
}
