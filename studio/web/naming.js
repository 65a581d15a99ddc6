// Gives each picked model its asset's name, and says which names are taken or cannot be used.
import { debounced, h } from './dom.js';
import { bytes, counted } from './format.js';
import { icon } from './icons.js';
import { isWithin, lookUp, nameProblem, revisionBy } from './names.js';
import { tenure } from './tenure.js';
import { isStopped, transfers } from './transfers.js';
import { button, select } from './widgets.js';

/** @typedef {import('./sources.js').Source} Source */
/** @typedef {import('./types.js').Standing} Standing */
/** @typedef {{source: Source, input: HTMLInputElement | HTMLSelectElement, note: HTMLElement, isTaken: boolean}} Named */

const stem = (/** @type {string} */ path) => path.replace(/^.*\/|\.[^./]*$/g, '').toLowerCase();

/**
 * @param {import('./types.js').Service} service
 * @param {Standing[]} targets If there are any, each model must become one of them.
 * @param {(source: Source) => unknown} remove
 * @param {() => void} changed
 */
export function naming({ prefixes }, targets, remove, changed) {
  const signal = tenure();
  /** @type {Map<string, string>} The names that the user gave, by the path of the model. */
  const given = new Map();
  /** @type {Map<string, Standing>} */
  const standings = new Map(targets.map(target => [target.asset, target]));
  /** @type {Named[]} */
  let rows = [];

  const nameOf = (/** @type {Named} */ { input }) => targets.length > 0 ? input.value : input.value.trim();

  /**
   * @param {Source} source
   * @param {boolean} isAlone
   */
  function suggestion({ id, entries }, isAlone) {
    if (targets.length === 0) return isWithin(id, prefixes) || prefixes.length > 1 ? id : prefixes[0] + id;
    if (targets.length === 1 && isAlone) return targets[0].asset;
    const fits = [
      targets.filter(({ asset }) => asset === id),
      targets.filter(({ asset }) => asset.toLowerCase().split('/').at(-1) === id.toLowerCase().split('/').at(-1)),
      targets.filter(({ filename }) => stem(filename) === stem(entries[0].path)),
    ];
    return fits.find(found => found.length === 1)?.[0].asset ?? '';
  }

  /** @param {string} name */
  function takenBy(name) {
    const standing = standings.get(name);
    const isQueued = [...transfers].some(transfer => !isStopped(transfer) && transfer.source.id === name);
    const start = targets.length > 0 ? 'Baking replaces' : 'This name is taken. Baking replaces';
    if (isQueued || standing?.underWay) return `${start} a version that is still on its way.`;
    return standing?.revision ? `${start} ${revisionBy(standing)}, which can be restored.` : '';
  }

  function annotate() {
    const uses = new Map();
    for (const row of rows) uses.set(nameOf(row), (uses.get(nameOf(row)) ?? 0) + 1);
    for (const row of rows) {
      const name = nameOf(row);
      const problem = (!name && targets.length > 0 ? 'Choose the asset that it replaces.' : nameProblem(name, prefixes))
        || (uses.get(name) > 1 ? 'Two models have this name. Give each its own, or remove one.' : '');
      const text = problem || takenBy(name);
      row.isTaken = !problem && text !== '';
      row.input.setCustomValidity(problem);
      row.note.className = problem ? 'problem' : 'taken';
      if (row.note.textContent !== text) row.note.textContent = text;
    }
    changed();
  }

  /** @param {string[]} names */
  async function ask(names) {
    // Without an answer, a name counts as free, and the service refuses the upload if it is not.
    const answers = await lookUp(names.filter(name => !nameProblem(name, prefixes)), signal).catch(() => []);
    for (const standing of answers) standings.set(standing.asset, standing);
    annotate();
  }
  const askSoon = debounced(() => ask(rows.map(nameOf).filter(name => !standings.has(name))), signal);

  /** @type {(source: Source, place: number, all: Source[]) => Named} */
  function named(source, place, all) {
    const [{ path }] = source.entries;
    const value = given.get(path) ?? suggestion(source, all.length === 1);
    const input = targets.length > 0
      ? select([['', 'Choose an asset'], ...targets.map(({ asset }) => [asset, asset])], value)
      : h('input', { value });
    const note = h('small', { id: `name-note-${place}`, 'aria-live': 'polite' });
    input.ariaLabel = `Asset name for ${path}`;
    input.dataset.key = path;
    input.setAttribute('aria-describedby', note.id);
    input.addEventListener('input', () => {
      given.set(path, input.value);
      annotate();
      askSoon();
    });
    return { source, input, note, isTaken: false };
  }

  /** @param {Named} row */
  function draw({ source, input, note }) {
    const [{ path }, ...others] = source.entries;
    const size = bytes(source.entries.reduce((sum, { file }) => sum + file.size, 0));
    return h('li', 'staged', input,
      h('span', 'aside', `${path}${others.length > 0 ? ` and ${counted(others.length, 'other file')}` : ''} · ${size}`),
      button(icon('close'), () => remove(source), { class: 'quiet square', 'aria-label': `Remove ${path}` }),
      note);
  }

  return {
    /** @param {Source[]} sources */
    rowsFor(sources) {
      rows = sources.map(named);
      annotate();
      ask(rows.map(nameOf));
      return rows.map(draw);
    },
    /** Returns the models under their names, and whether the user has been told that each is taken. */
    read: () => rows.map(row => ({ source: { ...row.source, id: nameOf(row) }, isTaken: row.isTaken })),
    recheck: () => ask(rows.map(nameOf)),
    /** @param {Source} source */
    keep: ({ id, entries }) => given.set(entries[0].path, id),
    forget() {
      rows = [];
      given.clear();
      standings.clear();
    },
  };
}
