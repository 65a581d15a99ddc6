// The fields that choose a profile and change its settings.
import { fill, h, keepingFocus } from './dom.js';
import { entryKinds, entryWords } from './entries.js';
import { bytes, count } from './format.js';
import { icon } from './icons.js';
import { recipeFile } from './recipe-file.js';
import { controlFor } from './setting-controls.js';
import { oneOf } from './setting-kinds.js';
import { allSettings, fileSettings, givenIn, mainSettings, settingGroups, worded } from './settings.js';
import { button } from './widgets.js';

/** @typedef {import('./types.js').Settings} Settings */
/** @typedef {import('./settings.js').Setting} Setting */
/** @typedef {import('./setting-controls.js').Control} Control */

/** A longer list of rules is summed up by its count. */
const mostListed = 5;

/**
 * A field that is left alone sets nothing. Each change that the user makes sends "input" up from the element.
 * To keep the form in an address, use read and fill with settingsQuery and settingsIn.
 * @param {import('./types.js').Service} service
 * @param {string} unset What such a field shows.
 * @param {HTMLInputElement[]} [companions] The page's own fields that Reset clears too.
 */
export function recipeForm({ profiles }, unset, companions = []) {
  const profileMenu = oneOf(profiles.map(({ profile }) => [profile, profile]));
  /** @type {Record<string, Control>} */
  const controls = Object.fromEntries(allSettings.map(setting =>
    [setting.name, controlFor(setting.name === 'profile' ? { ...setting, kind: profileMenu } : setting, unset)]));
  const fields = (/** @type {Setting[]} */ settings) => h('div', 'fields', settings.map(({ name }) => controls[name].element));
  const groups = Object.entries(settingGroups).map(([title, settings]) => h('details', 'group', h('summary', '', title), fields(settings)));
  const budgets = controls.profile.element.appendChild(h('small'));
  const chips = h('ul', { class: 'set-options', 'aria-label': 'Options that are set' });
  const resetter = button('Reset', () => change(reset), { 'aria-label': 'Reset the settings' });
  const applied = h('div', 'applied', chips, resetter);
  const file = recipeFile(() => read(), settings => change(() => write(settings)));
  const element = h('div', 'stack recipe-form',
    fields(mainSettings),
    h('details', 'more', h('summary', '', 'More options'), groups, file.element),
    file.status,
    applied);

  /** @returns {Settings} */
  const read = () => givenIn(Object.fromEntries(allSettings.flatMap(({ name }) => {
    const value = controls[name].get();
    return value === undefined ? [] : [[name, value]];
  })));

  /** @param {Settings} settings */
  function write(settings) {
    for (const { name } of allSettings) controls[name].set(settings[name]);
    summarise();
  }

  function reset() {
    file.forget();
    for (const input of companions) Object.assign(input, input.type === 'checkbox' ? { checked: false } : { value: '' });
    write({});
  }

  /** @param {() => void} edit */
  function change(edit) {
    keepingFocus(element, () => {
      edit();
      if (document.activeElement === resetter) resetter.blur();
    });
    element.dispatchEvent(new Event('input', { bubbles: true }));
  }

  /**
   * @param {string} words
   * @param {() => void} clear
   */
  const chip = (words, clear) =>
    h('li', '', h('span', '', words), button(icon('close'), () => change(clear), { 'aria-label': `Clear ${words}` }));

  /** @type {(setting: Setting, value: Settings[string]) => HTMLElement[]} */
  function chipsOf(setting, value) {
    const { set } = controls[setting.name];
    const entries = /** @type {import('./types.js').ListEntry[]} */ (value);
    const isListed = setting.name in entryKinds && entries.length <= mostListed;
    if (!isListed) return [chip(`${setting.label}: ${worded(setting, value)}`, () => set(undefined))];
    return entries.map(entry => chip(entryWords(setting.name, entry), () => set(entries.filter(other => other !== entry))));
  }

  function summarise() {
    const settings = read();
    const profile = profiles.find(recipe => recipe.profile === settings.profile);
    budgets.textContent = !profile ? '' : `Aims for ${count(profile.targetFaces)} triangles, `
      + `within ${bytes(profile.maxBytes)} a file and ${bytes(profile.maxGpuBytes)} of GPU memory.`;
    const further = [...Object.values(settingGroups).flat(), ...fileSettings].filter(({ name }) => name in settings);
    keepingFocus(element, () => fill(chips, further.flatMap(setting => chipsOf(setting, settings[setting.name]))));
    const isFilled = companions.some(input => input.type === 'checkbox' ? input.checked : input.value);
    applied.hidden = Object.keys(settings).length === 0 && !isFilled && !element.querySelector('input:invalid');
  }

  for (const { name, excludes = [] } of allSettings) {
    controls[name].element.addEventListener('input', () => {
      for (const other of excludes) if (controls[name].get() && controls[other].get()) controls[other].set(undefined);
    });
  }
  for (const source of [element, ...companions]) source.addEventListener('input', summarise);
  element.addEventListener('invalid', ({ target }) => reveal(/** @type {Element} */ (target)), { capture: true });
  summarise();
  const isValid = () => [...element.querySelectorAll('input')].every(input => input.reportValidity());

  /** @param {string} text What the fields that are left alone show from now on. */
  function showUnsetAs(text) {
    for (const blank of element.querySelectorAll('.unset')) {
      if (blank instanceof HTMLInputElement) blank.placeholder = text;
      else if (blank.textContent !== text) blank.textContent = text;
    }
  }
  return { element, read, fill: write, isValid, showUnsetAs };
}

/**
 * Opens the groups that a field is in.
 * @param {Element} field
 */
function reveal(field) {
  for (let group = field.closest('details'); group; group = group.parentElement?.closest('details') ?? null) group.open = true;
}
