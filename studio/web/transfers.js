// The uploads that the service has not yet accepted. They go on while the user looks at other pages.
import { addedTo } from './additions.js';
import { ApiError, newKey } from './api.js';
import { upload } from './sender.js';
import { session } from './session.js';
import { forUpload } from './settings.js';
import { watch } from './watches.js';
import { asGiven, complaint } from './words.js';
import { zip } from './zip.js';

/**
 * @typedef {object} Choices What a form says of an upload.
 * @property {import('./types.js').Settings} settings
 * @property {string[]} tags
 * @property {boolean} reset Whether to inherit nothing from the previous version.
 */

/**
 * @typedef {object} Order
 * @property {import('./sources.js').Source} source
 * @property {Choices} choices
 * @property {boolean} isNew Whether to refuse it if its name has been taken meanwhile.
 * @property {import('./draft.js').Draft} draft The form that it came from.
 */

/**
 * @typedef {object} Progress
 * @property {'waiting' | 'packing' | 'sending' | 'failed' | 'cancelled'} state
 * @property {number} done From 0 to 1.
 * @property {string} problem
 * @property {string} key Makes a retry give the same job, if the first try arrived after all.
 * @property {AbortController} stop
 */

/** @typedef {Order & Progress} Transfer */

const mostAtOnce = 2;
const taken = 'This name was taken meanwhile, and nothing was replaced. Press Edit to rename the model, or to replace that asset.';

/** @type {Set<Transfer>} */
export const transfers = new Set();

/** Sends "change", and "accepted" when a transfer has become a job. */
export const transferEvents = new EventTarget();

/** @param {Transfer} transfer */
export const isStopped = ({ state }) => state === 'failed' || state === 'cancelled';

/** @param {Order} order */
export function send(order) {
  transfers.add({ ...order, state: 'waiting', done: 0, problem: '', key: newKey(), stop: new AbortController() });
  advance();
}

/** @param {Transfer} transfer */
export function cancel(transfer) {
  transfer.stop.abort();
  transfer.state = 'cancelled';
  advance();
}

/**
 * @param {Transfer} transfer
 * @param {Choices} choices
 */
export function retry(transfer, choices) {
  if (JSON.stringify(choices) !== JSON.stringify(transfer.choices)) transfer.key = newKey();
  Object.assign(transfer, { choices, state: 'waiting', done: 0, problem: '', stop: new AbortController() });
  advance();
}

/** @param {Transfer} transfer */
export function dismiss(transfer) {
  transfers.delete(transfer);
  advance();
}

function advance() {
  const live = [...transfers].filter(transfer => !isStopped(transfer));
  const waiting = live.filter(({ state }) => state === 'waiting');
  waiting.slice(0, Math.max(0, mostAtOnce - (live.length - waiting.length))).forEach(run);
  transferEvents.dispatchEvent(new Event('change'));
}

/** @param {Transfer} transfer */
async function run(transfer) {
  const { source: { id, entries }, choices, isNew, key, stop: { signal } } = transfer;
  transfer.state = 'packing';
  try {
    const { settings, tags, reset } = isNew ? choices : await addedTo(id, choices, signal);
    const { words, recipe } = forUpload(settings);
    const { file } = entries[0];
    const form = new FormData();
    if (recipe) form.append('recipe', recipe);
    if (entries.length === 1) form.append('source', file, file.name);
    else form.append('source', await zip(entries, signal), file.name.replace(/[^.]*$/, 'zip'));
    const query = { ...words, tag: tags, reset, 'expect-revision': isNew ? 0 : undefined };
    const job = await upload(id, form, { query, key, signal, progress(done, obstacle) {
      if (!signal.aborted) Object.assign(transfer, { state: 'sending', done, problem: obstacle ? complaint(obstacle) : '' });
      transferEvents.dispatchEvent(new Event('change'));
    } });
    if (!transfers.delete(transfer)) return; // The user has signed out.
    transfer.draft.sent(job, choices.settings);
    watch(job);
    transferEvents.dispatchEvent(new Event('accepted'));
  } catch (error) {
    const isTaken = isNew && error instanceof ApiError && error.status === 409;
    const problem = isTaken ? taken : asGiven(complaint(error), choices.settings);
    if (!signal.aborted) Object.assign(transfer, { state: 'failed', problem });
  }
  advance();
}

session.addEventListener('signout', () => {
  const all = [...transfers];
  transfers.clear();
  for (const { stop } of all) stop.abort();
});
addEventListener('beforeunload', event => [...transfers].every(isStopped) || event.preventDefault());
