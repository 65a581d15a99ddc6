// Follows the jobs that were started from this tab, on whatever page the user is, and announces how they end.
import { ApiError, get } from './api.js';
import { find, h, href } from './dom.js';
import { counted } from './format.js';
import { isOpen, poll } from './live.js';
import { session } from './session.js';
import { tenure } from './tenure.js';
import { notice } from './widgets.js';
import { title, warningsOf } from './words.js';

/** @typedef {import('./types.js').Job} Job */

/** Jobs end roughly in the order in which they began, so each round asks only until it has found this many still open. */
const mostOpen = 4;
const shownFor = 10_000;
const storageKey = 'voxkiln.watched';

/** Sends "ended" when some of the jobs have. */
export const watchEvents = new EventTarget();

/** The ids of the jobs, which outlast a reload. */
const watched = new Set(sessionStorage.getItem(storageKey)?.match(/\S+/g));
let polling = false;
/** @type {HTMLElement | undefined} */
let announcement;

/** @param {Job} job */
export function watch(job) {
  watched.add(job.id);
  store();
  start();
}

function store() {
  if (watched.size > 0) sessionStorage.setItem(storageKey, [...watched].join(' '));
  else sessionStorage.removeItem(storageKey);
}

function start() {
  if (!polling) poll(check, tenure());
  polling = true;
}

/** Returns whether any job is left to follow. */
async function check() {
  const signal = tenure();
  /** @type {Job[]} */
  const ended = [];
  let open = 0;
  for (const id of watched) {
    const job = await get(`/v1/jobs/${id}`, { signal }).catch(error => error);
    if (signal.aborted) return false;
    const isPending = job instanceof ApiError ? job.passing : job instanceof Error || isOpen(job);
    if (isPending && ++open === mostOpen) break;
    if (isPending) continue;
    watched.delete(id);
    if (!(job instanceof Error) && job.state !== 'cancelled') ended.push(job);
  }
  store();
  if (ended.length > 0) {
    announce(ended);
    watchEvents.dispatchEvent(new Event('ended'));
  }
  polling = watched.size > 0;
  return polling;
}

/** @param {Job} job */
function outcome(job) {
  if (!job.manifest) return `${job.asset} was not published. ${title(job.failure?.reason ?? 'INTERNAL')}.`;
  const warnings = warningsOf(job.manifest).length;
  return `${job.asset} is baked${warnings > 0 ? `, with ${counted(warnings, 'warning')}` : ''}.`;
}

/** @param {Job[]} jobs */
function announce(jobs) {
  const failed = jobs.filter(job => !job.manifest);
  const warned = jobs.filter(job => job.manifest && warningsOf(job.manifest).length > 0);
  const tone = failed.length > 0 ? 'bad' : warned.length > 0 ? 'warn' : 'good';
  const [first] = [...failed, ...warned, ...jobs];
  const more = jobs.length > 1 ? ` ${counted(jobs.length - 1, 'other bake')} ended too.` : '';
  const target = first.manifest ? href('asset', { id: first.asset }) : href('rebake', { job: first.id });
  // Where the page shows the job, it is only for screen readers.
  const shown = !document.querySelector(`[data-job="${first.id}"]`)
    ? notice(tone, outcome(first), more, ' ', h('a', { href: target }, first.manifest ? 'See it' : 'Fix it'))
    : h('p', 'spoken', outcome(first), more);
  if (!announcement?.matches('.bad, :focus-within')) announcement?.remove();
  announcement = find('#toasts').appendChild(shown);
  setTimeout(() => shown.remove(), shownFor);
  if (!tab().ariaCurrent) mark(Number(tab().dataset.ended ?? 0) + jobs.length);
}

const tab = () => find('nav a[href="#/upload"]');

/**
 * Shows on the Upload tab how many jobs have ended since the user was last there.
 * @param {number} ended
 */
export function mark(ended) {
  tab().dataset.ended = String(ended);
  tab().title = ended > 0 ? `${counted(ended, 'bake')} ended` : '';
}

session.addEventListener('signout', () => {
  watched.clear();
  polling = false;
  mark(0);
});
if (watched.size > 0) start();
