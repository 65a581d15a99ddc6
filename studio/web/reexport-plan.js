// The preview of a re-export: what it selects, in all and one by one, and the button that starts it.
import { list, newKey, post } from './api.js';
import { changes, figureList, footprint, limitsInWords, scope } from './batch.js';
import { ask } from './dialog.js';
import { fill, h, href, keepingFocus } from './dom.js';
import { bytes, count, counted } from './format.js';
import { pager } from './pager.js';
import { may } from './session.js';
import { assetLink, badge, button, empty, failed, notice, table } from './widgets.js';
import { complaint, explanation } from './words.js';

/** @typedef {import('./types.js').Reexport} Reexport */
/** @typedef {import('./types.js').BatchItem} BatchItem */
/** @typedef {{assets: number, failing: number, sizeBytes: number}} Tally */

/**
 * @param {Reexport} reexport
 * @param {number} size
 * @param {string} token
 * @param {AbortSignal} signal
 * @returns {Promise<{items: BatchItem[], next: string}>}
 */
const planned = (reexport, size, token, signal) =>
  list('/v1/batches:plan', 'items', size, token, { method: 'POST', body: { reexport }, signal });

/**
 * Reads the whole plan, and keeps only its sums.
 * @param {Reexport} reexport
 * @param {(sofar: Tally) => void} progress
 * @param {AbortSignal} signal
 */
async function tally(reexport, progress, signal) {
  const sums = { assets: 0, failing: 0, sizeBytes: 0 };
  for (let token = ''; ;) {
    const { items, next } = await planned(reexport, 500, token, signal);
    for (const { before, failure } of items) {
      sums.assets++;
      sums.failing += failure ? 1 : 0;
      sums.sizeBytes += before?.sizeBytes ?? 0;
    }
    if (!next) return sums;
    token = next;
    progress(sums);
  }
}

/** @param {BatchItem} item */
const row = ({ asset, before, limits, failure }) => [
  [assetLink(asset), h('p', 'aside', failure ? explanation(failure) : limits && limitsInWords(limits))],
  footprint(before),
  failure ? badge('bad', 'Would fail') : badge('good', 'Ready'),
];

/**
 * @param {Reexport} reexport
 * @param {import('./types.js').Service} service
 * @param {AbortSignal} signal Aborts when the preview is out of date.
 */
export function plan(reexport, service, signal) {
  const idempotencyKey = newKey(); // A second try, after a lost answer, finds the same batch.
  async function start() {
    const { batch } = await post('/v1/batches', { body: { reexport, idempotencyKey } });
    if (!signal.aborted) location.hash = href('batch', { id: batch.id });
  }

  /** @param {Tally} sums */
  function askFirst({ assets, failing }) {
    const confirm = `Re-export ${counted(assets, 'asset')}`;
    const body = [
      h('p', '', `${scope(reexport, service.prefixes)}. ${changes(reexport)}.`),
      failing > 0 && notice('warn', `${counted(failing, 'asset')} would fail, and stay unchanged.`),
      h('p', 'aside', 'Each result is published as soon as it is baked, and games then load it. Earlier revisions are kept.'),
    ];
    const dialog = ask({ title: `${confirm}?`, body, confirm }, () => start().catch(refuse));
    /** @type {(error: unknown) => void} */
    const refuse = error => dialog.show([...body, notice('bad', complaint(error))], { cancel: 'Cancel', confirm: 'Try again' });
  }

  /** @param {Tally} sums */
  const starter = sums => may(service, 'write')
    ? button('Start re-export', () => askFirst(sums), { class: 'primary', disabled: sums.failing === sums.assets })
    : notice('plain', 'Starting a re-export needs the write role.');

  const element = h('div', 'stack');
  /** @param {...import('./dom.js').Child} children */
  const show = (...children) => keepingFocus(element, () => fill(element, children));
  async function load() {
    show(h('p', 'loading', 'Counting…'));
    try {
      const sums = await tally(reexport, ({ assets }) => show(h('p', 'aside', `Counting… ${count(assets)} so far`)), signal);
      if (sums.assets === 0) return show(empty('check', 'No asset matches', 'There is nothing to bake again under these conditions.'));
      const rows = pager(
        (token, signal) => planned(reexport, 25, token, signal),
        all => table(['Asset', '#Now', ''], all.map(row)), signal);
      rows.restart();
      const figures = figureList([
        ['Assets', count(sums.assets)], ['Would fail', count(sums.failing)], ['Size now', bytes(sums.sizeBytes)],
      ]);
      show(h('div', 'spread', h('div', { role: 'status' }, figures), starter(sums)), rows.element);
    } catch (error) {
      show(failed(error, load));
    }
  }
  load();
  return element;
}
