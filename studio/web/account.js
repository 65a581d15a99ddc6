// Says whose token is in use, and what it reaches.
import { h } from './dom.js';
import { badge } from './widgets.js';

/** @typedef {import('./types.js').Service} Service */

const mostInLine = 3;

/**
 * Returns text that changes when the token's rights do.
 * @param {Service} service
 */
export const rights = ({ role, name, prefixes, tokensRequired }) => JSON.stringify([role, name, prefixes, tokensRequired]);

/** @param {Service} service */
export function holder({ role, name, prefixes }) {
  const reach = h('span', 'aside', `Only ${prefixes.map(prefix => `“${prefix}”`).join(', ')}`);
  const folded = prefixes.length > mostInLine && h('details', {}, h('summary', {}, `${prefixes.length} prefixes`), reach);
  return [name && h('span', 'name', name), badge('plain', `${role} role`), folded || prefixes.length > 0 && reach];
}
