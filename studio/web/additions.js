// The service lets a new version's tags, rules and block colours replace the old. The form does not show those, so its own are added.
import { entryKinds, joinedEntries } from './entries.js';
import { lookUp } from './names.js';

/** @typedef {import('./transfers.js').Choices} Choices */
/** @typedef {import('./types.js').Settings} Settings */
/** @typedef {import('./types.js').ListEntry} ListEntry */

const listsIn = (/** @type {Settings} */ settings) => Object.keys(entryKinds).filter(list => list in settings);

/**
 * Returns what to send for a new version of an asset.
 * @param {string} asset
 * @param {Choices} choices
 * @param {AbortSignal} signal
 * @returns {Promise<Choices>}
 */
export async function addedTo(asset, choices, signal) {
  const { settings, tags, reset } = choices;
  if (reset || tags.length + listsIn(settings).length === 0) return choices;
  const [standing] = await lookUp([asset], signal);
  const lists = listsIn(settings).map(list => [list, joinedEntries(list, standing.recipe?.[list], settings[list])]);
  return {
    settings: { ...settings, ...Object.fromEntries(lists) },
    tags: tags.length > 0 ? [...new Set([...standing.tags, ...tags])] : [],
    reset,
  };
}

/**
 * Returns a form's settings, where each list follows those of a job's entries that the form did not give.
 * @param {Settings} ofJob
 * @param {Settings} before What the form held when the job began.
 * @param {Settings} after What it holds now.
 * @returns {Settings}
 */
export function keepingEntries(ofJob, before, after) {
  const textOf = (/** @type {ListEntry} */ entry) => JSON.stringify(entry, Object.keys(entry).sort());
  const changed = listsIn(ofJob).filter(list => JSON.stringify(before[list]) !== JSON.stringify(after[list]));
  const lists = changed.map(list => {
    const [all, given] = /** @type {ListEntry[][]} */ ([ofJob[list], before[list] ?? []]);
    return [list, joinedEntries(list, all.filter(entry => !given.map(textOf).includes(textOf(entry))), after[list])];
  });
  return { ...after, ...Object.fromEntries(lists.filter(([, entries]) => entries.length > 0)) };
}
