// Shows one job, with what can be done about it.
import { post } from './api.js';
import { cost } from './budget.js';
import { h, href } from './dom.js';
import { offersFor } from './fixes.js';
import { bytes, counted, moment } from './format.js';
import { isOpen } from './live.js';
import { retryNote, row } from './row.js';
import { may } from './session.js';
import { differences, givenIn, withChanges } from './settings.js';
import { watch } from './watches.js';
import { assetLink, badge, bar, button, stateBadge } from './widgets.js';
import { activity, explanation, inheritance, title, warningsOf } from './words.js';

/** @typedef {import('./types.js').Job} Job */
/** @typedef {import('./types.js').Settings} Settings */
/** @typedef {import('./dom.js').Child} Child */

/**
 * A Host is the page that a job is shown on.
 * @typedef {object} Host
 * @property {import('./types.js').Service} service
 * @property {(job: Job, settings: Settings) => Promise<unknown>} bakeAgain
 * @property {() => unknown} [refresh] Is called once a job has been cancelled or retried.
 * @property {() => boolean} [isValid] Shows the user the first field of the page's form that is not.
 * @property {(job: Job) => Settings} [edited] Returns a job's settings, with the changes that the user has made in the page's form.
 * Only a page that has this offers Retry, and links to the job's settings.
 * @property {number} [replaces] The revision that the job was baked in place of, or 0. Only a page that gives this links to the result.
 */

/** @param {Host} host */
export function jobRow(host) {
  const { element, update } = row();
  /** @type {Job} */
  let job;
  let isLatest = true;

  const mayAct = may(host.service, 'write');
  const canRetry = () => Boolean(mayAct && isLatest && host.edited && !job.batch && ['failed', 'cancelled'].includes(job.state));
  const changes = () => canRetry() && host.edited ? differences(givenIn(job.recipe), host.edited(job)) : [];
  /** @type {(label: string, action: () => unknown) => Child} */
  const act = (label, action) => button(label, action, { 'aria-label': `${label} ${job.asset}`, 'data-key': job.id });
  const cancel = () => post(`/v1/jobs/${job.id}/cancel`).then(host.refresh);

  async function retry() {
    if (host.isValid?.() === false) return;
    if (host.edited && changes().length > 0) return host.bakeAgain(job, host.edited(job));
    watch((await post(`/v1/jobs/${job.id}/retry`)).job);
    return host.refresh?.();
  }

  /** @param {Settings} settings */
  function takeOffer(settings) {
    if (host.isValid?.() === false) return;
    return host.bakeAgain(job, host.edited ? withChanges(settings, givenIn(job.recipe), host.edited(job)) : settings);
  }

  /** @returns {import('./row.js').Fixed} */
  function fixed() {
    const canRebake = mayAct && !isOpen(job) && Boolean(job.sourceSha256);
    const offers = canRebake && isLatest ? offersFor(job, host.service) : [];
    const link = canRebake && host.edited && settingsLink(job);
    const canCancel = mayAct && isOpen(job) && !job.batch;
    const offer = (/** @type {typeof offers[number]} */ { label, settings }, /** @type {number} */ place) =>
      button(`${label} and bake`, () => takeOffer(settings), { class: place === 0 && 'primary' });
    return {
      label: labelOf(job),
      remedies: [...offers.map(offer), !job.manifest && link, ...job.manifest && isLatest ? resultLinks(job.manifest, host.replaces) : []],
      actions: [canCancel && act('Cancel', cancel), canRetry() && act('Retry', retry), job.manifest && link, verdict(job)],
    };
  }

  /** @param {Job} [now] Without it, the row is only brought up to date with the form. */
  function show(now = job) {
    job = now;
    element.dataset.job = job.id;
    update(`${job.state} ${isLatest}`, [...statusOf(job), retryNote(changes())], fixed);
  }

  /** Withdraws the remedies, as a later job of the asset has taken this one's place. */
  function retire() {
    isLatest = false;
    show();
  }

  return { element, show, retire };
}

/** @param {Job} job */
const labelOf = ({ asset, manifest, batch, filename, createdBy, createTime, inherited }) => [
  manifest ? assetLink(asset) : h('span', 'name', asset),
  h('p', 'aside', [batch ? 'Re-export' : filename, createdBy && `by ${createdBy}`, moment(createTime)].filter(Boolean).join(' · ')),
  inherited && h('p', 'aside', inheritance(inherited)),
];

/** @param {Job} job */
const settingsLink = ({ id, asset }) =>
  h('a', { class: 'button', href: href('rebake', { job: id }), 'aria-label': `Change settings of ${asset}` }, 'Change settings');

/**
 * @param {import('./types.js').Manifest} manifest
 * @param {number} [replaced]
 */
const resultLinks = ({ asset: id, revision }, replaced) => replaced === undefined ? [] : [
  h('a', { class: 'button primary', href: href('asset', { id }) }, 'See the result'),
  replaced > 0 && replaced < revision && h('a', {
    class: 'button',
    href: href('compare', { id, left: `${replaced}`, right: `${revision}` }),
  }, `Compare with revision ${replaced}`),
];

/** @param {Job} job */
function verdict({ state, manifest }) {
  const warnings = manifest ? warningsOf(manifest).length : 0;
  return warnings > 0 ? badge('warn', counted(warnings, 'warning')) : stateBadge(state);
}

/**
 * @param {Job} job
 * @returns {Child[]}
 */
function statusOf(job) {
  if (isOpen(job)) return [activity(job), bar(job.progress, `Baking ${job.asset}`)];
  if (job.state === 'failed' && job.failure) return [h('strong', '', title(job.failure.reason)), explanation(job.failure)];
  if (!job.manifest) return [job.state === 'superseded' ? 'A later change to this asset came first.' : 'Nothing was published.'];
  const { sizeBytes, triangles, voxels } = cost(job.manifest);
  const detail = voxels ? counted(voxels, 'voxel') : counted(triangles ?? 0, 'triangle');
  const warnings = warningsOf(job.manifest);
  return [
    `${bytes(job.manifest.source.sizeBytes)} → ${bytes(sizeBytes)}, ${detail}`,
    warnings.length > 0 && h('p', 'warnings', warnings.map(warning => `${warning}.`).join(' ')),
  ];
}
