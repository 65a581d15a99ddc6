// Opens the settings of an asset or a job, to edit them and bake its stored source again.
import { ApiError, get } from './api.js';
import { fill, h, href, keepingFocus } from './dom.js';
import { joinedEntries } from './entries.js';
import { moment } from './format.js';
import { jobRow } from './job-row.js';
import { follow } from './live.js';
import { lookUp, revisionBy } from './names.js';
import { rebake, tagsFor } from './rebake.js';
import { readRecipe } from './recipe-file.js';
import { recipeForm } from './recipe-form.js';
import { may } from './session.js';
import { differences, givenIn, laidOver, settingsIn, settingsQuery, withChanges } from './settings.js';
import { assetLink, button, choice, form, heading, notice, panel } from './widgets.js';
import { asGiven, complaint } from './words.js';

/** @typedef {import('./types.js').Job} Job */
/** @typedef {import('./types.js').Settings} Settings */
/** @typedef {import('./types.js').Standing} Standing */
/** @typedef {import('./types.js').Visit} Visit */

const title = 'Bake again';

/** @param {Visit} visit */
export async function rebakePage(visit) {
  const { query, service, signal } = visit;
  if (!may(service, 'write')) {
    return h('div', 'page', heading(title, ''), notice('plain', 'Your token can only read. Baking needs one with the write role.'));
  }
  /** @type {(id: string | null) => Promise<Job | undefined>} */
  const jobOf = async id => id ? get(`/v1/jobs/${encodeURIComponent(id)}`, { signal }) : undefined;
  const [job, resumed] = await Promise.all([jobOf(query.get('job')), jobOf(query.get('bake')).catch(() => undefined)]);
  const asset = job ? job.asset : query.get('asset');
  if (!asset) throw new ApiError(404);
  const [standing] = await lookUp([asset], signal);
  if (!(job ?? standing).sourceSha256) throw new ApiError(404);
  const own = givenIn((job ?? standing).recipe);
  const problem = h('div');
  const asked = await askedFor(own, query, signal).catch(error => {
    fill(problem, notice('bad', h('strong', '', 'The link’s changes could not be used'), complaint(error)));
    return own;
  });
  return h('div', 'page',
    heading(title, 'Change the settings, and bake the stored source. Nothing is uploaded, and earlier revisions are kept.'),
    problem,
    editor(visit, job, standing, asked, resumed?.asset === asset ? resumed : undefined));
}

/**
 * Returns settings with those of the address over them, and its rules added. With "reset" there, it has them all.
 * @param {Settings} own
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
async function askedFor(own, query, signal) {
  const settings = laidOver(query.has('reset') ? {} : own, settingsIn(query));
  if (!query.has('rule')) return settings;
  const { rules } = await readRecipe({ rules: query.getAll('rule') }, signal);
  return { ...settings, rules: joinedEntries('rules', settings.rules, rules) };
}

/**
 * @param {Visit} visit
 * @param {Job | undefined} job
 * @param {Standing} opened The asset as it was when the page opened.
 * @param {Settings} asked
 * @param {Job} [resumed] The bake that was started here before the page was left.
 */
function editor({ service, signal, query }, job, opened, asked, resumed) {
  const { asset } = opened;
  const source = job ?? opened;
  const own = givenIn(source.recipe);
  /** The revisions that may be replaced without asking: those up to the one that was opened, and those that were baked here. */
  const isKnown = (/** @type {number} */ revision) => revision <= source.revision || baked.has(revision);
  /** @type {Set<number>} */
  const baked = new Set();
  let warnedOf = 0;
  /** @type {ReturnType<typeof jobRow> | undefined} */
  let latest;
  /** The job that was last started here, and the revision that it replaces. */
  let lastBake = { bake: query.get('bake') ?? '', replaces: query.get('replaces') ?? '' };

  const recipe = recipeForm(service, 'Default');
  const consent = h('input', { type: 'checkbox', required: true });
  const [changes, rival, refusal, jobs] = [h('div'), h('div'), h('div'), h('ul', 'rows')];
  const bake = h('button', { class: 'primary' }, 'Bake again');

  /** @param {Settings} settings */
  function put(settings) {
    recipe.fill(settings);
    listChanges();
  }

  /** Keeps the form and its bake in the address, for Back and for a reload. */
  function remember() {
    const settings = recipe.read();
    const edits = differences(own, settings).length > 0 && { reset: 'true', ...settingsQuery(settings) };
    if (!signal.aborted) history.replaceState(null, '', href('rebake', { ...job ? { job: job.id } : { asset }, ...lastBake, ...edits }));
  }

  function listChanges() {
    const all = differences(own, recipe.read());
    const undo = button('Undo', () => {
      keepingFocus(element, () => put(own));
      remember();
    });
    fill(changes, all.length > 0 && h('div', 'beside', h('p', 'changes', `Changed. ${all.join(' · ')}`), undo));
  }

  /** @param {Standing} standing */
  function warn(standing) {
    warnedOf = standing.revision;
    consent.checked = false;
    const itsSettings = h('a', { href: href('rebake', { asset, revision: String(warnedOf) }) }, 'Open its settings instead');
    fill(rival, h('div', { role: 'alert' }, notice('warn',
      h('strong', '', 'There is a newer version'),
      `The asset now has ${revisionBy(standing)}, from ${standing.filename}. `, itsSettings, '.',
      choice(`Replace revision ${warnedOf}`, consent))));
  }

  /**
   * @param {Job} shown
   * @param {number} [replaces]
   */
  function show(shown, replaces = 0) {
    const sent = recipe.read();
    const row = jobRow({ service, replaces, bakeAgain: (_, settings) => takeOffer(withChanges(settings, sent, recipe.read())) });
    latest?.retire();
    latest = row;
    row.show(shown);
    jobs.prepend(row.element);
    follow(shown, row.show, signal).catch(() => {}); // It ends so only when the page is left, or the job is gone.
    return row.element;
  }

  /** @param {Settings} settings */
  function takeOffer(settings) {
    put(settings);
    return submit();
  }

  async function submit() {
    if (bake.ariaBusy || !element.reportValidity()) return;
    bake.ariaBusy = 'true';
    fill(refusal);
    try {
      const [standing] = await lookUp([asset], signal);
      if (standing.revision === 0 && opened.revision > 0) throw new Error('this asset has been removed meanwhile: restore it first');
      if (!isKnown(standing.revision) && standing.revision !== warnedOf) {
        warn(standing);
        consent.focus();
        return;
      }
      const started = await rebake(job, standing, recipe.read(), source);
      baked.add(started.revision).add(standing.revision);
      fill(rival);
      lastBake = { bake: started.id, replaces: String(standing.revision) };
      remember();
      show(started, standing.revision).scrollIntoView({ block: 'center' });
    } catch (error) {
      fill(refusal, notice('bad', asGiven(complaint(error), recipe.read())));
      refusal.scrollIntoView({ block: 'nearest' });
    } finally {
      bake.ariaBusy = null;
    }
  }

  const element = form(submit, 'split rebake',
    h('div', 'stack', facts(job, opened), panel('Bakes', jobs, h('p', 'aside none', 'Each bake appears here, with its progress.'))),
    panel('Recipe', recipe.element, changes, rival, refusal, bake));
  recipe.element.addEventListener('input', listChanges);
  recipe.element.addEventListener('input', remember);
  put(asked);
  if (job) show(job);
  if (resumed) {
    baked.add(resumed.revision);
    show(resumed, Number(lastBake.replaces));
  }
  if (!isKnown(opened.revision)) warn(opened);
  return element;
}

/**
 * @param {Job | undefined} job
 * @param {Standing} standing
 */
function facts(job, standing) {
  const { asset, revision } = standing;
  const rows = {
    Asset: revision > 0 ? assetLink(asset) : h('span', 'name', asset),
    Source: (job ?? standing).filename,
    'Settings of': job ? `The job of ${moment(job.createTime)}` : revisionBy(standing).replace('r', 'R'),
    Tags: tagsFor(job, standing).join(', ') || 'None',
  };
  return panel('Source', h('dl', 'facts', Object.entries(rows).flatMap(([term, value]) => [h('dt', '', term), h('dd', '', value)])));
}
