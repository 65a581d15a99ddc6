// Uploads on their way, and the service's jobs as they run.
import { list } from './api.js';
import { h, href } from './dom.js';
import { jobRow } from './job-row.js';
import { follow, isOpen, poll } from './live.js';
import { lookUp } from './names.js';
import { pager } from './pager.js';
import { rebake } from './rebake.js';
import { settingsQuery } from './settings.js';
import { transferList } from './transfer-list.js';
import { transferEvents } from './transfers.js';
import { empty, panel } from './widgets.js';

/** @typedef {import('./types.js').Job} Job */

/** A browser opens six connections to a host, and uploads need some. The other jobs are polled. */
const mostStreams = 2;

/**
 * @param {import('./types.js').Visit} visit
 * @param {import('./draft.js').Draft} [draft] The page's form, if the user may upload.
 */
export function jobList({ service, signal }, draft) {
  /** @type {Map<string, ReturnType<typeof jobRow>>} */
  let rows = new Map();
  /** @type {Set<string>} */
  const streamed = new Set();
  const update = (/** @type {Job} */ job) => rows.get(job.id)?.show(job);

  /** @type {import('./job-row.js').Host} */
  const host = {
    service,
    edited: draft?.edited,
    isValid: draft?.settingsAreValid,
    refresh: () => jobs.refresh(),
    async bakeAgain(job, settings) {
      const [standing] = await lookUp([job.asset], signal);
      if (standing.revision > job.revision) { // That page says what would be replaced, and asks first.
        location.hash = href('rebake', { job: job.id, reset: 'true', ...settingsQuery(settings) });
        return;
      }
      const started = await rebake(job, standing, settings);
      draft?.sent(started);
      await jobs.restart();
      rows.get(started.id)?.element.scrollIntoView({ block: 'nearest' });
    },
  };

  /**
   * @param {string} token
   * @param {AbortSignal} current
   */
  async function load(token, current) {
    const isShown = (/** @type {Job} */ { kind }) => kind === 'bake' || kind === 'import';
    const page = await list('/v1/jobs', 'jobs', 20, token, { signal: current }, isShown);
    /** @type {Job[]} */
    const shown = page.items;
    rows = new Map(shown.map(({ id }) => [id, rows.get(id) ?? jobRow(host)]));
    for (const job of shown.reverse()) {
      if (streamed.has(job.id) && isOpen(job) && rows.get(job.id)?.element.isConnected) continue;
      update(job);
      if (!isOpen(job) || streamed.has(job.id) || streamed.size >= mostStreams) continue;
      streamed.add(job.id);
      const release = () => streamed.delete(job.id);
      follow(job, update, signal).then(release, release);
    }
    const latest = new Map(shown.map(({ asset, id }) => [asset, id]));
    for (const { asset, id } of shown) if (latest.get(asset) !== id) rows.get(id)?.retire();
    return { ...page, items: [...rows.keys()] };
  }
  const jobs = pager(load, ids => ids.length > 0
    ? h('ul', 'rows', ids.map(id => rows.get(id)?.element))
    : empty('cube', 'No bakes to show', 'Uploads appear here with their place in the queue and their progress.'), signal);
  jobs.restart();
  poll(jobs.refresh, signal);
  transferEvents.addEventListener('accepted', jobs.refresh, { signal });
  draft?.element.addEventListener('input', () => rows.forEach(row => row.show()), { signal });

  const element = panel('Jobs', draft && transferList(draft, signal), jobs.element);
  element.classList.add('jobs');
  return element;
}
