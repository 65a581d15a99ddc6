// Describes a re-export, in words and as CSV.
import { bytes, counted } from './format.js';

/** @param {import('./types.js').Footprint | undefined} figures */
export const footprint = figures => !figures ? '–' : [bytes(figures.sizeBytes), figures.triangles && counted(figures.triangles, 'triangle')].filter(Boolean).join(' · ');

/** @param {import('./types.js').Reexport} reexport */
export function scope({ all, prefix, tags = [], overBudget, outdated, recipe }) {
  const conditions = [
    prefix && `start with “${prefix}”`, ...tags.map(tag => `are tagged “${tag}”`), overBudget && 'are over budget', outdated && 'are outdated',
  ].filter(Boolean);
  const which = conditions.length > 0 ? `Assets that ${conditions.join(' and ')}` : all ? 'All assets' : 'Chosen assets';
  return recipe?.profile ? `${which}, with the ${recipe.profile} profile` : which;
}

/**
 * The byte-order mark is for spreadsheets, and "'" goes before text that they would take for a formula.
 * @param {import('./types.js').BatchItem[]} items
 */
export function csv(items) {
  const rows = [
    ['asset', 'state', 'bytes before', 'bytes after', 'triangles before', 'triangles after', 'reason', 'message'],
    ...items.map(({ asset, state, before, after, failure }) =>
      [asset, state, before?.sizeBytes, after?.sizeBytes, before?.triangles, after?.triangles, failure?.reason, failure?.message]),
  ];
  /** @param {string | number | undefined} value */
  const cell = value => typeof value === 'string' ? `"${value.replace(/^[=+\-@\t\r]/, '\'$&').replaceAll('"', '""')}"` : value;
  return new Blob(['\ufeff', ...rows.map(row => `${row.map(cell).join(',')}\r\n`)], { type: 'text/csv' });
}
