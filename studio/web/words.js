// Plain words for the service's codes.
import { sentence } from './format.js';
import { plain } from './plain.js';
import { described, givenIn } from './settings.js';
import { failureTitles, findingTitles } from './titles.js';

/** @type {Record<string, string>} */
const stages = {
  fetch: 'Fetching the source',
  wait: 'Waiting for memory',
  read: 'Reading the model',
  parts: 'Sorting the parts',
  repair: 'Repairing',
  weld: 'Welding vertices',
  orient: 'Turning and scaling',
  measure: 'Measuring',
  clips: 'Thinning keyframes',
  voxelise: 'Making voxels',
  survey: 'Finding what can be seen',
  reduce: 'Reducing and baking textures',
  preview: 'Drawing the thumbnail',
  store: 'Storing the files',
  publish: 'Publishing',
};

/**
 * Returns a heading for a finding's code or a failure's reason.
 * @param {string} code
 */
export const title = code =>
  findingTitles[code] ?? failureTitles[code] ?? code.charAt(0) + code.slice(1).toLowerCase().replaceAll('_', ' ');

/**
 * Says what an open job is doing.
 * @param {import('./types.js').Job} job
 */
export function activity({ state, stage, queuePosition }) {
  if (state === 'running') return stages[stage] ?? 'Working';
  if (!queuePosition) return 'In the queue';
  return queuePosition === 1 ? 'Next in the queue' : `Number ${queuePosition} in the queue`;
}

/**
 * Makes a sentence of a finding's or an error's message, with the form's fields in place of flags.
 * @param {string} message
 */
export const reworded = message => sentence(plain(message));

/** @param {import('./types.js').Failure} failure */
export const explanation = ({ message, remedy }) => [message, remedy].filter(Boolean).map(reworded).join(' ');

/** @param {unknown} error */
export const complaint = error => reworded(error instanceof Error ? error.message : String(error));

/**
 * The service takes “Triangles” for both the target and the limit, and a refusal names one of those. This names the field that was set.
 * @param {string} text
 * @param {import('./types.js').Settings} settings
 */
export const asGiven = (text, { faces, targetFaces, maxFaces }) =>
  faces && !targetFaces && !maxFaces ? text.replace(/“Triangle (target|limit)”/g, '“Triangles”') : text;

/**
 * Says what an upload took from the version before it.
 * @param {import('./types.js').Inheritance} inherited
 */
export function inheritance({ revision, recipe = {}, tags }) {
  const kept = [...described(givenIn(recipe)), ...tags.map(tag => `Tag: ${tag}`)];
  return `Kept from revision ${revision}: ${kept.join(' · ')}`;
}

/**
 * Returns the heading of each kind of warning that a bake gave.
 * @param {import('./types.js').Manifest} manifest
 */
export const warningsOf = ({ findings }) =>
  [...new Set(findings.filter(({ severity }) => severity !== 'info').map(({ code }) => title(code)))];
