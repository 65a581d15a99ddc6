// The Upload page's form: the picked files, their names and their settings. It outlasts a visit to another page.
import { keepingEntries } from './additions.js';
import { fill, h } from './dom.js';
import { dropZone } from './drop-zone.js';
import { counted, listed } from './format.js';
import { recipeForm } from './recipe-form.js';
import { givenIn, withChanges } from './settings.js';
import { staging } from './staging.js';
import { tenure } from './tenure.js';
import { send } from './transfers.js';
import { choice, field, form, notice, panel } from './widgets.js';

/** @typedef {import('./types.js').Settings} Settings */
/** @typedef {import('./types.js').Job} Job */

/**
 * @typedef {object} Draft
 * @property {HTMLFormElement} element
 * @property {() => import('./transfers.js').Choices} choices
 * @property {() => boolean} settingsAreValid Shows the user the first that is not.
 * @property {(job: Job, settings?: Settings) => void} sent Notes what the form held when a job began.
 * @property {(job: Job) => Settings} edited Returns a job's settings, with what has been changed in the form since.
 * @property {(source: import('./sources.js').Source) => Promise<void>} takeBack Puts an upload's files among the picked ones again.
 * @property {() => unknown} recheck Asks again which names are taken.
 */

/**
 * @param {import('./types.js').Service} service
 * @param {import('./types.js').Standing[]} targets The assets to upload new versions of, if the user came for that.
 * @returns {Draft}
 */
export function newDraft(service, targets) {
  const signal = tenure();
  /** @type {Map<string, Settings>} */
  const sentWith = new Map();
  const tags = h('input', { placeholder: 'Such as props, forest' });
  const reset = h('input', { type: 'checkbox' });
  const recipe = recipeForm(service, 'Default', [tags, reset]);
  const warning = h('div', { role: 'status' });
  const bake = h('button', { class: 'primary', disabled: true }, 'Bake');
  const staged = staging(service, targets, grouping, summarise);
  const choices = () => ({ settings: recipe.read(), tags: listed(tags.value), reset: reset.checked });

  /** A new version inherits the settings that group its files, so they hold here too. */
  function grouping() {
    const inherited = reset.checked ? [] : targets.map(target => givenIn(target.recipe));
    const given = recipe.read();
    return {
      rig: Boolean(given.rig ?? inherited.some(({ rig }) => rig)),
      clips: /** @type {string[]} */ (given.clips ?? inherited.map(({ clips = [] }) => clips).flat()),
    };
  }

  function summarise() {
    const models = staged.names.read();
    const taken = targets.length > 0 ? 0 : models.filter(({ isTaken }) => isTaken).length;
    const text = taken > 0 ? `${taken === 1 ? 'A name is' : `${taken} names are`} taken, so this replaces ${counted(taken, 'asset')}.` : '';
    if (warning.textContent !== text) fill(warning, text && notice('warn', text));
    const inherits = !reset.checked && (targets.length > 0 || taken > 0);
    recipe.showUnsetAs(inherits ? 'As before' : 'Default');
    bake.disabled = models.length === 0;
    bake.textContent = bake.disabled ? 'Bake' : `Bake ${counted(models.length, 'asset')}`;
  }

  async function submit() {
    if (bake.ariaBusy) return;
    const told = JSON.stringify(staged.names.read());
    bake.ariaBusy = 'true';
    await staged.names.recheck();
    bake.ariaBusy = null;
    const models = staged.names.read();
    const isNews = models.some(({ isTaken }) => isTaken) && JSON.stringify(models) !== told;
    if (signal.aborted || !element.reportValidity()) return;
    if (isNews) return warning.scrollIntoView({ block: 'nearest' });
    for (const { source, isTaken } of models) send({ source, choices: choices(), isNew: !isTaken, draft });
    await staged.clear();
    document.querySelector('.jobs')?.scrollIntoView({ block: 'nearest' });
  }

  const element = form(submit, 'split',
    h('div', 'intake', dropZone(service.formats, staged.add), staged.element),
    panel('Recipe', recipe.element, field('Tags', tags),
      h('p', 'aside', 'A new version keeps its tags, its rules and the settings that you leave alone. A new asset takes the defaults.'),
      choice('Start afresh, from the defaults', reset), warning, bake));
  element.addEventListener('input', staged.follow);
  element.addEventListener('input', summarise);
  summarise();

  /** @type {Draft} */
  const draft = {
    element,
    choices,
    settingsAreValid: recipe.isValid,
    recheck: staged.names.recheck,
    sent: (job, settings = recipe.read()) => sentWith.set(job.id, settings),
    edited(job) {
      const dropped = reset.checked ? givenIn(job.inherited?.recipe) : {};
      const kept = Object.fromEntries(Object.entries(givenIn(job.recipe)).filter(([name]) => !(name in dropped)));
      const before = sentWith.get(job.id) ?? {};
      return withChanges(kept, before, keepingEntries(kept, before, recipe.read()));
    },
    async takeBack(source) {
      staged.names.keep(source);
      await staged.add(source.entries);
      /** @type {HTMLElement | null} */ (staged.element.querySelector('input, select'))?.focus();
    },
  };
  return draft;
}
