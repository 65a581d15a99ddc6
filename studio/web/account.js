// Says whose token is in use, and what it reaches.
import { h } from './dom.js';
import { badge } from './widgets.js';

/** @typedef {import('./types.js').Service} Service */

/** Prefixes that take more characters than this are folded away. */
const longestLine = 48;

/**
 * Returns text that changes when the token's rights do.
 * @param {Service} service
 */
export const rights = ({ role, name, prefixes, tokensRequired }) => JSON.stringify([role, name, prefixes, tokensRequired]);

/** @param {Service} service */
export function holder({ role, name, prefixes }) {
  const words = `Only ${prefixes.map(prefix => `“${prefix}”`).join(', ')}`;
  const reach = h('span', 'aside', words);
  const folded = words.length > longestLine && h('details', {}, h('summary', {}, 'Only some names'), reach);
  return [name && h('span', 'name', name), badge('plain', `${role} role`), folded || prefixes.length > 0 && reach];
}
