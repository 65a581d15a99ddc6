// The names of assets: which a user may give, and which are taken.
import { post } from './api.js';

/** @typedef {import('./types.js').Standing} Standing */

const longestName = 200;
const mostAtOnce = 100;

/**
 * Says what is published under each of some names.
 * @param {string[]} names
 * @param {AbortSignal} [signal]
 * @returns {Promise<Standing[]>}
 */
export async function lookUp(names, signal) {
  const standings = [];
  for (let at = 0; at < names.length; at += mostAtOnce) {
    const answer = await post('/v1/assets:lookUp', { body: { assets: names.slice(at, at + mostAtOnce) }, signal });
    standings.push(...answer.standings);
  }
  return standings;
}

/** @param {string[]} prefixes */
export const startsOf = prefixes => new Intl.ListFormat('en', { type: 'disjunction' }).format(prefixes.map(prefix => `“${prefix}”`));

/**
 * @param {string} name
 * @param {string[]} prefixes Those of the user's token.
 */
export const isWithin = (name, prefixes) => prefixes.length === 0 || prefixes.some(prefix => name.startsWith(prefix));

/**
 * Says why the service would refuse a name, or returns "".
 * @param {string} name
 * @param {string[]} prefixes Those of the user's token.
 */
export function nameProblem(name, prefixes) {
  if (!name) return 'Give it a name.';
  if (new TextEncoder().encode(name).length > longestName) return 'This name is too long. Shorten it.';
  if (/[\p{Cc}\p{Zl}\p{Zp}\p{Cs}]/u.test(name)) return 'This name has a tab or another unprintable letter. Type it again.';
  return isWithin(name, prefixes) ? '' : `Your token needs a name that starts with ${startsOf(prefixes)}.`;
}

/**
 * Names a revision with its author, such as "revision 3, by ann".
 * @param {Standing} standing
 */
export const revisionBy = ({ revision, createdBy }) => `revision ${revision}${createdBy && `, by ${createdBy}`}`;
