// The field that reads a recipe file into the form, so that all that it sets can be seen and changed.
import { post } from './api.js';
import { fill, h } from './dom.js';
import { counted } from './format.js';
import { icon } from './icons.js';
import { changedSettings, givenIn, laidOver, withChanges } from './settings.js';
import { button, field, notice } from './widgets.js';
import { complaint } from './words.js';

/** @typedef {import('./types.js').Settings} Settings */

const longest = 1 << 20;

/**
 * Has the service read a recipe's YAML or JSON, and rules that are written as for `--rule`.
 * @param {{text?: string, rules?: string[]}} body
 * @param {AbortSignal} [signal]
 */
export const readRecipe = async (body, signal) => givenIn((await post('/v1/recipes:read', { body, signal })).recipe);

/** @param {File} file */
async function textOf(file) {
  if (file.size > longest) throw new Error('it is over 1 MB, which no recipe is: choose a YAML or JSON file');
  const data = new Uint8Array(await file.arrayBuffer());
  const wide = { 0xfffe: 'utf-16le', 0xfeff: 'utf-16be' }[data[0] << 8 | data[1]];
  return new TextDecoder(wide).decode(data);
}

/**
 * @param {() => Settings} read
 * @param {(settings: Settings) => void} write
 */
export function recipeFile(read, write) {
  const input = h('input', { type: 'file', accept: '.yaml,.yml,.json' });
  const status = h('div', { role: 'status' });
  /** @type {{before: Settings, after: Settings}} The form, on either side of taking the file. */
  let taken = { before: {}, after: {} };
  let round = 0;

  function forget() {
    round++;
    taken = { before: {}, after: {} };
    input.value = '';
    input.setCustomValidity('');
    fill(status);
  }

  /** Returns the form's settings as they would be without the file. */
  const own = () => withChanges(taken.before, taken.after, read());

  function remove() {
    const left = own();
    input.setCustomValidity('');
    write(left);
    forget();
  }

  /** @param {File} file */
  async function take(file) {
    const mine = ++round;
    /** @param {import('./dom.js').Child} news */
    const tell = news => fill(status,
      h('div', 'beside', news, button(icon('close'), remove, { class: 'quiet square', 'aria-label': `Remove ${file.name}` })));
    input.setCustomValidity('This file is still being read.');
    try {
      const settings = await readRecipe({ text: await textOf(file) });
      if (mine !== round) return;
      const before = own();
      input.setCustomValidity('');
      write(laidOver(before, settings));
      taken = { before, after: read() };
      const replaced = changedSettings(before, taken.after).filter(({ name }) => name in before).map(({ label }) => `“${label}”`);
      const gave = `${file.name} gave ${counted(Object.keys(settings).length, 'setting')}`;
      tell(h('span', '', replaced.length > 0 ? `${gave}, and changed ${replaced.join(', ')}.` : `${gave}.`));
    } catch (error) {
      if (mine !== round) return;
      input.setCustomValidity('Correct this file and choose it again, or remove it.');
      tell(notice('bad', h('strong', '', `${file.name} cannot be used`), complaint(error)));
    }
  }

  input.addEventListener('click', () => { input.value = ''; }); // So that the same file can be chosen again, once it is edited.
  input.addEventListener('change', () => input.files?.[0] && take(input.files[0]));
  const hint = h('small', '', 'Its settings fill the form. Only a file can give a rig’s changes and variants.');
  return { element: h('div', 'setting file', field('Recipe file', input), hint), status, forget };
}
