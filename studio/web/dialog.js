// Asks a question over the page.
import { fill, find, h } from './dom.js';
import { button, form } from './widgets.js';

/** @typedef {import('./dom.js').Child} Child */

/**
 * Opens a modal dialog, which Escape, its Cancel button and leaving the page all close.
 * The focus starts on Cancel, unless the body has a field that asks for it.
 * @param {{title: string, body: Child[], confirm: string, destroys?: boolean}} question
 * @param {() => Promise<unknown>} act Runs when the user confirms. It takes no second press meanwhile.
 */
export function ask({ title, body, confirm, destroys }, act) {
  const closed = new AbortController();
  const content = h('div', 'stack', body);
  const cancel = button('Cancel', () => element.close(), { autofocus: true });
  const submit = h('button', { type: 'submit', class: destroys ? 'primary destroys' : 'primary' }, confirm);
  async function confirmed() {
    if (submit.ariaBusy) return;
    submit.ariaBusy = 'true';
    await act().finally(() => { submit.ariaBusy = null; });
  }
  const element = h('dialog', { class: 'question', 'aria-label': title },
    form(confirmed, 'stack', h('h2', '', title), content, h('div', 'actions', cancel, submit)));
  element.addEventListener('close', () => {
    element.remove();
    closed.abort();
    if (document.activeElement === document.body) find('main').focus({ preventScroll: true }); // What opened it has gone.
  });
  addEventListener('hashchange', () => element.close(), { signal: closed.signal });
  document.body.appendChild(element).showModal();

  return {
    /** Aborts when the dialog closes. */
    signal: closed.signal,
    close: () => element.close(),
    /**
     * Replaces the body and the words on the buttons.
     * @param {Child[]} children
     * @param {{cancel: string, confirm: string}} labels
     */
    show(children, labels) {
      fill(content, children);
      fill(cancel, labels.cancel);
      fill(submit, labels.confirm);
      if (!element.contains(document.activeElement)) submit.focus();
    },
  };
}
