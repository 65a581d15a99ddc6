// Writes figures as the command line does.

/** @param {number} n */
export const count = n => n.toLocaleString('en');

/**
 * @param {number} n
 * @param {string} noun In the singular.
 */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;

/** @param {number} n */
export function bytes(n) {
  const units = ['B', 'KB', 'MB', 'GB', 'TB'];
  for (; n >= 999.95 && units.length > 1; n /= 1000) units.shift();
  return `${Number(n.toFixed(1))}\u00a0${units[0]}`;
}

/** @param {number} n */
export const percent = n => `${n.toLocaleString('en', { maximumSignificantDigits: 2 })}%`;

/** @param {number} n */
export const metres = n => `${n.toLocaleString('en', { maximumSignificantDigits: 3 })}\u00a0m`;

/** @param {string} time As RFC 3339 writes it. */
export const moment = time =>
  new Date(time).toLocaleString(undefined, { day: 'numeric', month: 'short', hour: 'numeric', minute: '2-digit' }).replaceAll(' ', '\u00a0');

/**
 * Says as much as is known of a publication, such as "3 Mar 2026, 14:05, by ann".
 * @param {import('./types.js').Publication} publication
 */
export const whenAndWho = ({ publishTime, createdBy }) => [
  publishTime && new Date(publishTime).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' }),
  createdBy && `by ${createdBy}`,
].filter(Boolean).join(', ');

/**
 * Makes a sentence of one of the service's messages, which start in lower case. A file's name keeps its case.
 * @param {string} text
 */
export const sentence = text => text.replace(/^(?!voxkiln)[a-z](?=[a-z-]*[ ,])/, first => first.toUpperCase()).replace(/[^.?!]$/, '$&.');

/**
 * Splits a list that was typed with commas.
 * @param {string} text
 */
export const listed = text => text.split(',').map(item => item.trim()).filter(Boolean);
