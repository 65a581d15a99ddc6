// One re-export: its progress while it runs, what it applied, and its report.
import { get, list, post } from './api.js';
import { changes, csv, figureList, footprint, limitFigures, limitsInWords, scope } from './batch.js';
import { fill, h, keepingFocus, save } from './dom.js';
import { bytes, count, counted, moment } from './format.js';
import { icon } from './icons.js';
import { poll } from './live.js';
import { pager } from './pager.js';
import { assetLink, bar, button, heading, notice, panel, stateBadge, table } from './widgets.js';
import { complaint, explanation } from './words.js';

/** @typedef {import('./types.js').Batch} Batch */

/**
 * Whether the service lets a token cancel and resume a batch.
 * @param {import('./types.js').Service} service
 * @param {Batch} batch
 */
const mayChange = ({ role, name }, { withinCeilings, createdBy }) =>
  role === 'admin' || role === 'write' && withinCeilings && createdBy === name;

/** @param {import('./types.js').Visit} visit */
export async function batchPage({ query, service, signal }) {
  const path = `/v1/batches/${encodeURIComponent(query.get('id') ?? '')}`;
  /** @type {{batch: Batch}} */
  const { batch } = await get(path, { signal });

  const report = pager(
    (token, signal) => list(`${path}/items`, 'items', 50, token, { signal }),
    items => table(['Asset', '#Before', '#After', ''], items.map(item => row(item, batch))), signal);
  report.restart();

  const progress = h('section', { class: 'panel', 'aria-label': 'Progress' });
  const problem = h('div');
  let shown = batch;

  /** @type {(label: string, route: string) => HTMLElement} */
  const act = (label, route) => mayChange(service, batch)
    ? button(label, () => post(`${path}/${route}`).then(update), { 'data-key': 'act' })
    : h('p', 'aside', `Only an admin${batch.withinCeilings ? ', or whoever started it,' : ''} can ${route} it.`);
  /** @type {Record<string, HTMLElement>} */
  const actions = { running: act('Cancel', 'cancel'), cancelled: act('Resume', 'resume') };
  const draw = () => keepingFocus(progress, () => fill(progress, standing(shown, actions[shown.state])));

  /** Returns whether the batch can still change. Anyone may resume a cancelled one, from anywhere. */
  async function update() {
    try {
      /** @type {{batch: Batch}} */
      const { batch: now } = await get(path, { signal });
      const changed = JSON.stringify(now) !== JSON.stringify(shown);
      shown = now;
      fill(problem);
      if (changed) draw();
      if (changed || now.state === 'running') await report.refresh();
    } catch (error) {
      fill(problem, notice('warn', h('strong', '', 'These figures may be out of date'), complaint(error)));
    }
    return shown.state !== 'finished';
  }
  draw();
  if (batch.state !== 'finished') poll(update, signal);

  const download = async () => save(csv((await list(`${path}/items`, 'items', Infinity, '', {})).items), `reexport-${batch.id}.csv`);
  const lead = `${scope(batch.reexport, batch.prefixes)}.${batch.createdBy && ` Started by ${batch.createdBy}.`}`;
  return h('div', 'page',
    heading(`Re-export of ${moment(batch.createTime)}`, lead, button([icon('download'), 'Save the report'], download)),
    problem, progress, applied(batch), panel('Report', report.element));
}

/**
 * @param {Batch} batch
 * @param {HTMLElement} [action]
 */
function standing({ state, total, succeeded, failed, skipped, bytesBefore, bytesAfter, endTime }, action) {
  const tried = succeeded + failed + skipped;
  const size = succeeded > 0 ? `${bytes(bytesBefore)} → ${bytes(bytesAfter)}` : '–';
  return [
    h('div', 'spread', h('h2', '', `${count(tried)} of ${counted(total, 'asset')} `, stateBadge(state)), action),
    bar(total ? tried / total : 1, 'Assets tried'),
    figureList([['Baked', count(succeeded)], ['Failed', count(failed)], ['Skipped', count(skipped)], ['Size', size]]),
    endTime && h('p', 'aside', `Ended ${moment(endTime)}.`),
  ];
}

/** @param {Batch} batch */
function applied({ reexport, limits, withinCeilings }) {
  return panel('Settings and limits',
    h('p', '', `${changes(reexport)}.`),
    limits && h('div', 'limits', figureList(limitFigures(limits))),
    withinCeilings && h('p', 'aside', 'A token with the write role started it, so an asset that is over its profile’s budgets fails.'));
}

/**
 * An asset's limits are given if they are not those of the whole batch.
 * @param {import('./types.js').BatchItem} item
 * @param {Batch} batch
 */
function row({ asset, state, before, after, failure, limits }, batch) {
  const ownLimits = limits && JSON.stringify(limits) !== JSON.stringify(batch.limits) && h('p', 'aside', limitsInWords(limits));
  const cause = state === 'failed' && failure && h('p', 'aside', explanation(failure));
  return [[assetLink(asset), ownLimits, cause], footprint(before), footprint(after), stateBadge(state)];
}
