// Shows the uploads that the service has not yet accepted.
import { h } from './dom.js';
import { retryNote, row } from './row.js';
import { differences } from './settings.js';
import { cancel, dismiss, isStopped, retry, transferEvents, transfers } from './transfers.js';
import { badge, bar, button, stateBadge } from './widgets.js';

/** @typedef {import('./transfers.js').Transfer} Transfer */
/** @typedef {import('./draft.js').Draft} Draft */

/**
 * @param {Draft} draft The page's form.
 * @param {AbortSignal} signal
 */
export function transferList(draft, signal) {
  const element = h('ul', 'rows');
  /** @type {Map<Transfer, import('./row.js').Row>} */
  const rows = new Map();
  function draw() {
    for (const [transfer, { element }] of rows) {
      if (!transfers.has(transfer) && rows.delete(transfer)) element.remove();
    }
    for (const transfer of transfers) {
      const shown = rows.get(transfer) ?? row();
      if (!rows.has(transfer)) element.append(shown.element);
      rows.set(transfer, shown);
      update(shown, transfer, draft);
    }
  }
  transferEvents.addEventListener('change', draw, { signal });
  draft.element.addEventListener('input', draw, { signal });
  draw();
  return element;
}

/**
 * @param {import('./transfers.js').Choices} before
 * @param {import('./transfers.js').Choices} after
 */
const changesTo = (before, after) => [
  ...differences(before.settings, after.settings),
  ...String(before.tags) === String(after.tags) ? [] : [`Tags: ${after.tags.join(', ') || 'cleared'}`],
  ...before.reset === after.reset ? [] : [`Start afresh: ${after.reset ? 'Yes' : 'No'}`],
];

/**
 * @param {import('./row.js').Row} shown
 * @param {Transfer} transfer
 * @param {Draft} draft
 */
function update(shown, transfer, draft) {
  const { state, done, problem, source } = transfer;
  const percent = `${Math.floor(100 * done)}%`;
  const text = {
    waiting: 'Waiting to upload',
    packing: 'Preparing',
    sending: problem ? `Trying again at ${percent}. ${problem}` : `Uploading, ${percent}`,
    failed: problem,
    cancelled: 'The upload was stopped.',
  }[state];
  /** @type {(label: string, action: () => unknown) => import('./dom.js').Child} */
  const act = (label, action) => button(label, action, { 'aria-label': `${label} ${source.id}`, 'data-key': source.id });
  const isOwn = transfer.draft === draft;
  const choices = () => isOwn ? draft.choices() : transfer.choices;
  const again = () => (!isOwn || draft.settingsAreValid()) && retry(transfer, choices());
  const edit = () => draft.takeBack(source).then(() => dismiss(transfer));
  const stopped = isStopped(transfer);
  const note = stopped ? retryNote(changesTo(transfer.choices, choices())) : bar(done, `Uploading ${source.id}`);
  shown.update(stopped ? state : 'live', [text, note], () => ({
    label: [h('span', 'name', source.id), h('p', 'aside', source.entries[0].path)],
    remedies: stopped ? [isOwn && act('Edit', edit), act('Dismiss', () => dismiss(transfer))] : [],
    actions: stopped ? [act('Retry', again), stateBadge(state)] : [act('Cancel', () => cancel(transfer)), badge('busy', 'Uploading')],
  }));
}
