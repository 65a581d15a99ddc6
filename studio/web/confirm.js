// Asks before an action that is hard to take back.
import { fill, find, h } from './dom.js';
import { button, notice } from './widgets.js';
import { complaint } from './words.js';

/**
 * Opens a modal dialog, which stays until the action has succeeded or the user backs out. The focus starts on Cancel.
 * @param {object} question
 * @param {string} question.title
 * @param {import('./dom.js').Child[]} question.body
 * @param {string} question.verb The label of the button that goes ahead.
 * @param {() => unknown} question.action
 */
export function confirmFirst({ title, body, verb, action }) {
  const problem = h('div');
  async function proceed() {
    try {
      await action();
      dialog.close();
    } catch (error) {
      fill(problem, notice('bad', complaint(error)));
    }
  }
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { 'aria-label': title, close: () => dialog.remove() },
    h('div', 'panel', h('h2', '', title), body, problem,
      h('div', 'actions', button('Cancel', () => dialog.close(), { autofocus: true }), button(verb, proceed, { class: 'primary' }))));
  find('main').appendChild(dialog).showModal();
}
