// Tells the files that hold a character's motions from the models among them, as the setting "clips" names them.

/** @typedef {import('./zip.js').Entry} Entry */

const folded = (/** @type {string} */ text) => text.normalize().toLowerCase();

/**
 * Returns the entries whose paths end in a pattern. As in the service, its first folders are left off in turn if none does.
 * @param {string} pattern
 * @param {Entry[]} entries
 */
export function fitting(pattern, entries) {
  const steps = folded(pattern).split(/[/\\]/).filter(step => !/^\.{0,2}$/.test(step))
    .map(step => step.replace(/[$()+.[\]^{|}]/g, '\\$&').replace(/\*+/g, '[^/]*').replaceAll('?', '[^/]'));
  const fewest = /[*?]/.test(pattern) ? 2 : 1;
  for (;; steps.shift()) {
    const test = new RegExp(`(^|/)${steps.join('/')}$`, 'u');
    const found = entries.filter(({ path }) => test.test(folded(path)));
    if (found.length > 0 || steps.length <= fewest) return found;
  }
}
