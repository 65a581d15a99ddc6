// The field of a list, such as the rules: its entries in words, and the controls that add one.
import { fill, h, keepingFocus } from './dom.js';
import { entryKinds, entryWords } from './entries.js';
import { icon } from './icons.js';
import { button, select } from './widgets.js';

/** @typedef {import('./types.js').ListEntry} ListEntry */

/**
 * @param {import('./settings.js').Setting} setting
 * @returns {import('./setting-controls.js').Control}
 */
export function entryList({ name, label, hint }) {
  /** @type {ListEntry[]} */
  let entries = [];
  const list = h('ul', 'entries');
  const adder = entryAdder(name, entry => change([...entries, entry]));
  const element = h('fieldset', 'setting wide', h('legend', '', label), list, adder.element, h('small', '', hint));

  /** @param {ListEntry} entry */
  function row(entry) {
    const words = entryWords(name, entry);
    const remove = () => change(entries.filter(other => other !== entry));
    return h('li', '', h('span', '', words), button(icon('close'), remove, { class: 'quiet square', 'aria-label': `Remove ${words}` }));
  }
  /** @param {ListEntry[]} all */
  function show(all) {
    entries = all;
    keepingFocus(element, () => fill(list, entries.map(row)));
  }
  /** @param {ListEntry[]} all */
  function change(all) {
    show(all);
    element.dispatchEvent(new Event('input', { bubbles: true }));
  }
  return {
    element,
    get: () => entries.length > 0 ? entries : undefined,
    set(value) {
      adder.clear();
      show(/** @type {ListEntry[]} */ (value ?? []));
    },
  };
}

/**
 * @param {string} list The setting's name.
 * @param {(entry: ListEntry) => void} added
 */
function entryAdder(list, added) {
  const { noun, selectors, example, effects } = entryKinds[list];
  const selector = select(selectors);
  const pattern = h('input', { placeholder: `As ${example}`, autocomplete: 'off', spellcheck: 'false' });
  const effect = select(effects.map(({ label }, at) => [String(at), label]));
  const amount = h('input', { autocomplete: 'off' });
  /** @type {(label: string, control: HTMLElement) => HTMLElement} */
  const field = (label, control) => {
    control.id = `${list}-${label.replaceAll(' ', '-')}`;
    return h('div', 'setting', h('label', { for: control.id }, label), control);
  };
  const amountField = field('Value', amount);
  const problem = h('small', { class: 'problem', role: 'status' });
  const addition = `Add the ${noun}`;

  /** An entry that is typed and not added keeps the form from being sent without it. */
  function update() {
    const { parse, example } = effects[effect.selectedIndex];
    amountField.hidden = !parse;
    amount.placeholder = `As ${example}`;
    problem.textContent = '';
    pattern.setCustomValidity(pattern.value.trim() && `Press “${addition}”, or clear this name.`);
  }
  function clear() {
    pattern.value = amount.value = '';
    update();
  }
  function add() {
    const { key, value, parse } = effects[effect.selectedIndex];
    try {
      if (!pattern.value.trim()) throw new Error(`Give a name, such as ${example}.`);
      added(/** @type {ListEntry} */ ({ [selector.value]: pattern.value.trim(), [key]: parse?.(amount.value.trim()) ?? value }));
      clear();
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
  }
  const element = h('div', 'new-entry',
    selectors.length > 1 && field('Applies to', selector),
    field(selectors.length > 1 ? 'Called' : selectors[0][1], pattern),
    field('What to do', effect),
    amountField,
    problem,
    button([icon('plus'), addition], add));
  element.addEventListener('input', update);
  element.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    add();
  });
  update();
  return { element, clear };
}
