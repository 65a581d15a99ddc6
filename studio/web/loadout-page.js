// Builds a set of assets, and asks the service whether a game can load them together.
import { list, post } from './api.js';
import { cost, meter } from './budget.js';
import { debounced, fill, h, keepingFocus, save } from './dom.js';
import { bytes, count, counted } from './format.js';
import { icon } from './icons.js';
import { budgetForm } from './loadout-budget.js';
import { slotList } from './loadout-slots.js';
import { addToLoadout, editLoadout, readLoadout, watchLoadout } from './loadout.js';
import { pager } from './pager.js';
import { thumbnail } from './thumbnail.js';
import { button, heading, notice, panel, searchBox } from './widgets.js';
import { complaint } from './words.js';

/** @typedef {import('./types.js').Loadout} Loadout */
/** @typedef {import('./types.js').Manifest} Manifest */

/** How long a check may take before the page says that it is late, in milliseconds. */
const patience = 4000;

/** @type {[label: string, total: keyof import('./types.js').Totals, limit: string, write: (n: number) => string][]} */
const gauges = [
  ['Files', 'bytes', 'totalBytes', bytes],
  ['GPU', 'gpuBytes', 'totalGpuBytes', bytes],
  ['Triangles', 'triangles', 'totalTriangles', count],
  ['Draw calls', 'drawCalls', 'totalDrawCalls', count],
];

/** @param {import('./types.js').Visit} visit */
export function loadoutPage({ service, signal }) {
  const { profile } = readLoadout();
  const isOffered = service.profiles.some(offered => offered.profile === profile);
  if (profile !== undefined && !isOffered) editLoadout(draft => delete draft.profile);

  const slots = slotList(update);
  const budget = budgetForm(service, update);
  const headline = h('div', { 'aria-live': 'polite' });
  const meters = h('div', 'meters totals');
  const summary = h('div', 'stack', headline, meters);
  const saveFile = () => save(new Blob([JSON.stringify(readLoadout(), null, 2)]), 'loadout.json');
  const saving = button([icon('download'), 'Save as JSON'], saveFile);
  let latest = new AbortController();

  /** @type {(tone: import('./widgets.js').Tone, title: string, ...rest: import('./dom.js').Child[]) => void} */
  const say = (tone, title, ...rest) => keepingFocus(headline, () => fill(headline, notice(tone, h('strong', '', title), ...rest)));
  const again = () => h('p', 'again', button('Check again', update));

  /** Shows the stored loadout. Every verdict goes at once, as it is that of an earlier input. */
  function update() {
    latest.abort();
    latest = new AbortController();
    const draft = readLoadout();
    slots.show(draft.items);
    slots.judge([]);
    budget.show(draft);
    const problems = [...slots.problems(), ...budget.problems()];
    saving.disabled = draft.items.length === 0 || problems.length > 0;
    summary.hidden = draft.items.length === 0 && problems.length === 0;
    fill(meters, gauges.map(([label]) => unknown(label)));
    if (problems.length > 0) return say('warn', 'Not checked', problems.join(' '));
    if (draft.items.length === 0) return;
    say('plain', 'Checking…');
    const current = AbortSignal.any([signal, latest.signal]);
    debounced(() => check(draft, current), current)();
  }

  /**
   * @param {import('./loadout.js').Draft} draft
   * @param {AbortSignal} signal
   */
  async function check(draft, signal) {
    const late = setTimeout(() => say('warn', 'Not checked yet', 'The server is slow to answer.', again()), patience);
    signal.addEventListener('abort', () => clearTimeout(late));
    try {
      /** @type {Loadout} */
      const loadout = await post('/v1/loadouts:check', { body: draft, signal });
      if (signal.aborted) return;
      const refused = counted(loadout.items.filter(item => !item.fits).length, 'asset');
      if (loadout.fits) say('good', 'It fits');
      else say('warn', 'It does not fit', `A game would refuse ${refused}. The totals are those of the rest.`);
      fill(meters, gauges.map(([label, name, limit, write]) => meter(label, loadout.totals[name], loadout.budget[limit], write)));
      slots.judge(loadout.items);
      budget.suggest(loadout.budget);
    } catch (error) {
      if (!signal.aborted) say('bad', 'Not checked', complaint(error), again());
    } finally {
      clearTimeout(late);
    }
  }

  /** @param {string} asset */
  function add(asset) {
    addToLoadout(asset);
    update();
  }

  watchLoadout(update, signal);
  update();
  return h('div', 'page',
    heading('Loadout', 'See whether a set of assets fits, before a player downloads a byte.', saving),
    h('div', 'split',
      h('div', 'stack', panel('In this loadout', summary, slots.element), budget.element),
      h('div', 'stack', picker(add, signal))));
}

/**
 * Stands in a meter's place, so that the rows below do not move at each edit.
 * @param {string} label
 */
const unknown = label => h('div', 'meter', h('span', '', label), h('span', '', '–'), h('div', 'track'));

/**
 * Lets a long name wrap after its separators.
 * @param {string} name
 */
const breakable = name => name.split(/(?<=[/_.])/).flatMap(piece => [piece, h('wbr')]);

/**
 * @param {(asset: string) => void} add
 * @param {AbortSignal} signal
 */
function picker(add, signal) {
  const search = searchBox('Search the library', '');
  /** @param {Manifest} manifest */
  const row = manifest => h('li', 'offer',
    thumbnail(manifest, signal),
    h('div', '', h('p', 'name', breakable(manifest.asset)), h('p', 'aside', bytes(cost(manifest).sizeBytes))),
    button(icon('plus'), () => add(manifest.asset), { class: 'square', 'aria-label': `Add ${manifest.asset}` }));
  const none = () => h('p', 'aside', search.input.value ? 'No asset matches.' : 'The library is empty.');
  const assets = pager(
    (token, signal) => list('/v1/assets', 'manifests', 8, token, { query: { query: search.input.value }, signal }),
    manifests => manifests.length > 0 ? h('ul', 'rows', manifests.map(row)) : none(), signal);
  search.input.addEventListener('input', debounced(assets.restart, signal));
  assets.restart();
  return panel('Add assets', search.element, assets.element);
}
