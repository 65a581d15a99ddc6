// Makes the field of a setting, by its kind.
import { fill, h, keepingFocus } from './dom.js';
import { entryList } from './entry-list.js';
import { choice, select } from './widgets.js';

/** @typedef {import('./settings.js').Setting} Setting */
/** @typedef {import('./types.js').Settings[string] | undefined} Value */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => Value} get What cannot be read is undefined, and keeps the form from being sent.
 * @property {(value: Value) => void} set
 */

let made = 0;

/**
 * Puts a label above a control, and a hint below.
 * @param {Setting} setting
 * @param {HTMLElement} control
 * @param {...HTMLElement} notes
 */
function labelled({ label, unit, hint, kind, wide }, control, ...notes) {
  const id = `setting-${++made}`;
  control.id = id;
  control.setAttribute('aria-describedby', `${id}-notes`);
  const shape = kind.control === 'switch' ? 'switch' : hint || wide ? 'wide' : '';
  return h('div', `setting ${shape}`,
    h('label', { for: id }, unit ? `${label}, ${unit}` : label),
    control,
    h('div', { id: `${id}-notes`, class: 'notes' }, notes, hint && h('small', '', hint)));
}

/** @type {(setting: Setting, unset: string) => Control} */
function text(setting, unset) {
  const { parse = String, write = String, keyboard } = setting.kind;
  const input = h('input', { class: 'unset', placeholder: unset, inputmode: keyboard, autocomplete: 'off', spellcheck: 'false' });
  const problem = h('small', 'problem');
  /** @type {Value} A value that was set stays exact until it is typed over. */
  let value;
  function read() {
    value = undefined;
    input.setCustomValidity('');
    try {
      if (input.value.trim()) value = parse(input.value.trim());
      complain();
    } catch (error) {
      input.setCustomValidity(/** @type {Error} */ (error).message);
    }
  }
  function complain() {
    problem.textContent = input.validationMessage;
    input.ariaInvalid = input.validationMessage ? 'true' : null;
  }
  input.addEventListener('input', read);
  input.addEventListener('invalid', complain);
  return {
    element: labelled(setting, input, problem),
    get: () => value,
    set(given) {
      input.value = given === undefined ? '' : write(given);
      read();
      complain();
      if (value !== undefined && typeof given !== 'string') value = given;
    },
  };
}

/** @type {(setting: Setting, unset: string) => Control} */
function menu(setting, unset) {
  const input = select([['', unset], ...setting.kind.options ?? []]);
  input.options[0].className = 'unset';
  return {
    element: labelled(setting, input),
    get: () => input.value ? setting.kind.decode(input.value) : undefined,
    set(value) {
      const word = String(value ?? '');
      const known = [...input.options].find(option => [word, word.toLowerCase()].includes(option.value));
      (known ?? input.appendChild(new Option(word, word))).selected = true;
    },
  };
}

/** @type {(setting: Setting) => Control} */
function checks({ label, hint, kind: { options = [], further = [], say } }) {
  const boxes = h('div', 'checks');
  const adder = select([['', 'Add another…'], ...further]);
  adder.ariaLabel = `Add to “${label}”`;
  const ticked = () => [...boxes.querySelectorAll('input')].filter(box => box.checked).map(box => box.value);
  /** @param {string[]} words */
  function tick(words) {
    const spelled = words.map(word => [...options, ...further].find(([value]) => value.toLowerCase() === word.toLowerCase())?.[0] ?? word);
    const box = (/** @type {string} */ value) =>
      h('input', { type: 'checkbox', value, checked: spelled.includes(value), 'data-key': value });
    const shown = new Set([...options.map(([value]) => value), ...spelled]);
    keepingFocus(boxes, () => fill(boxes, [...shown].map(value => choice(say([value]), box(value)))));
  }
  const add = h('button', { type: 'button', 'aria-label': `Add the choice to “${label}”` }, 'Add');
  add.addEventListener('click', () => {
    if (adder.value) tick([...ticked(), adder.value]);
    adder.value = '';
    boxes.dispatchEvent(new Event('input', { bubbles: true }));
  });
  tick([]);
  return {
    element: h('fieldset', 'setting wide',
      h('legend', '', label), boxes, further.length > 0 && h('div', 'adder', adder, add), hint && h('small', '', hint)),
    get: () => ticked().length > 0 ? ticked() : undefined,
    set: value => tick([value ?? []].flat().map(String)),
  };
}

/** @returns {Control} */
function kept() {
  /** @type {Value} */
  let value;
  return { element: h('div'), get: () => value, set: given => { value = given; } };
}

/**
 * @param {Setting} setting
 * @param {string} unset What the field shows when it is left alone.
 * @returns {Control}
 */
export const controlFor = (setting, unset) =>
  ({ text, menu, switch: menu, checks, entries: entryList, none: kept })[setting.kind.control](setting, unset);
