// The loadout that the user is building. The browser's storage has the only copy, so that tabs do not undo each other's edits.

/**
 * @typedef {object} Draft A body for POST /v1/loadouts:check.
 * @property {import('./types.js').Slot[]} items
 * @property {Record<string, number>} budget
 * @property {string} [profile]
 * @property {string} [engine]
 * @property {boolean} [allLevels]
 */

const key = 'voxkiln.loadout';

export const mostCopies = 1e6;

/** @returns {Draft} */
export const readLoadout = () => ({ items: [], budget: {}, ...JSON.parse(localStorage.getItem(key) ?? '{}') });

/**
 * Changes the loadout as it is now, and stores it at once.
 * @template Result
 * @param {(draft: Draft) => Result} change
 */
export function editLoadout(change) {
  const draft = readLoadout();
  const result = change(draft);
  localStorage.setItem(key, JSON.stringify(draft));
  return result;
}

/**
 * Reports each edit that another tab makes.
 * @param {() => void} changed
 * @param {AbortSignal} signal
 */
export function watchLoadout(changed, signal) {
  addEventListener('storage', event => (event.key ?? key) === key && changed(), { signal });
  addEventListener('pageshow', event => event.persisted && changed(), { signal });
}

/**
 * Adds one of an asset, and returns how many there are.
 * @param {string} asset
 */
export const addToLoadout = asset => editLoadout(({ items }) => {
  const slot = items.find(item => item.asset === asset) ?? { asset, count: 0 };
  if (slot.count === 0) items.push(slot);
  slot.count = Math.min(mostCopies, slot.count + 1);
  return slot.count;
});
