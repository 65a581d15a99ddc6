// A row of the list of uploads and jobs.
import { fill, h, keepingFocus } from './dom.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {{label: Child[], actions: Child[], remedies?: Child[]}} Fixed */
/** @typedef {ReturnType<typeof row>} Row */

/** A row keeps its buttons until its state changes, so that progress does not take one from under the pointer. */
export function row() {
  const [label, status, remedies, actions] = [h('div'), h('div', 'status'), h('div', 'actions remedies'), h('div', 'actions')];
  const element = h('li', 'job', label, h('div', 'outcome', status, remedies), actions);
  let drawn = '';
  return {
    element,
    /** @type {(state: string, now: Child[], fixed: () => Fixed) => void} */
    update(state, now, fixed) {
      fill(status, now);
      if (drawn === state) return;
      drawn = state;
      const parts = fixed();
      keepingFocus(element, () => {
        fill(label, parts.label);
        fill(remedies, parts.remedies);
        fill(actions, parts.actions);
      });
    },
  };
}

/**
 * Says how a retry would differ from the first try.
 * @param {string[]} changes
 */
export const retryNote = changes => changes.length > 0 && h('p', 'changes', `The next try takes your changes. ${changes.join(' · ')}`);
