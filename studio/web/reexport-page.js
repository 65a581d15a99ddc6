// Chooses assets to bake again, and lists earlier re-exports. The form is kept in the address, so that Back returns to it.
import { list } from './api.js';
import { changes, scope } from './batch.js';
import { fill, h, href } from './dom.js';
import { count, counted, listed, moment } from './format.js';
import { poll } from './live.js';
import { pager } from './pager.js';
import { recipeForm } from './recipe-form.js';
import { plan } from './reexport-plan.js';
import { settingsIn, settingsQuery } from './settings.js';
import { assetLink, choice, empty, field, form, heading, panel, stateBadge, table } from './widgets.js';

/** @typedef {import('./types.js').Reexport} Reexport */

/** @param {import('./types.js').Visit} visit */
export function reexportPage({ query, service, signal }) {
  const assets = [...new Set(query.getAll('asset').filter(Boolean))];
  const which = assets.length > 0 ? chosen(assets) : conditions(query);
  const recipe = recipeForm(service, 'Unchanged');
  recipe.fill(settingsIn(query));
  const preview = h('div', 'stack');
  let shown = new AbortController();

  /** @param {boolean} previewing */
  function update(previewing) {
    if (signal.aborted) return;
    shown.abort();
    shown = new AbortController();
    fill(preview, previewing
      ? plan({ ...which.read(), recipe: recipe.read() }, service, AbortSignal.any([signal, shown.signal]))
      : empty('search', 'Preview first', 'A preview lists the assets that would be baked again, and changes nothing.'));
    const kept = [...which.query(), ...Object.entries(settingsQuery(recipe.read())), ['preview', previewing ? 'true' : '']];
    const text = new URLSearchParams(kept.filter(([, value]) => value)).toString();
    history.replaceState(history.state, '', `${href('reexport')}${text && '?'}${text}`);
  }
  function submit() {
    update(true);
    preview.scrollIntoView({ block: 'nearest' });
  }

  const ceiling = 'Your token has the write role, so each asset is held to its profile’s budgets.';
  const settings = form(submit, 'panel',
    h('h2', '', 'Assets'), which.element,
    h('h2', '', 'Changes'), service.role === 'write' && h('p', 'aside', ceiling), recipe.element,
    h('button', {}, 'Preview'));
  settings.addEventListener('input', () => update(false));
  update(query.has('preview') && settings.checkValidity());

  return h('div', 'page',
    heading('Re-export', 'Bake assets again from their stored sources. Earlier revisions are kept.'),
    h('div', 'split reversed', settings, h('div', 'stack', panel('Preview', preview), earlier(signal))));
}

/** @param {string[]} assets */
function chosen(assets) {
  const named = assets.length === 1 ? assetLink(assets[0]) : `the ${counted(assets.length, 'asset')} that you chose`;
  return {
    element: h('p', '', 'Only ', named, '. ', h('a', { href: href('reexport') }, 'Choose others')),
    /** @returns {Reexport} */
    read: () => ({ assets }),
    query: () => assets.map(asset => ['asset', asset]),
  };
}

/** @param {URLSearchParams} query */
function conditions(query) {
  const prefix = h('input', { placeholder: 'Any name', value: query.get('prefix') ?? '' });
  const tags = h('input', { placeholder: 'Any tags', value: query.get('tags') ?? '' });
  const overBudget = h('input', { type: 'checkbox', checked: query.has('overBudget') });
  const outdated = h('input', { type: 'checkbox', checked: query.has('outdated') });
  const ticked = (/** @type {HTMLInputElement} */ box) => box.checked ? 'true' : '';
  return {
    element: h('div', 'fields',
      field('Name starts with', prefix), field('Tagged', tags),
      choice('Only those over budget', overBudget), choice('Only those outdated or not baked', outdated)),
    /** @returns {Reexport} */
    read: () => ({ all: true, prefix: prefix.value, tags: listed(tags.value), overBudget: overBudget.checked, outdated: outdated.checked }),
    query: () => [['prefix', prefix.value], ['tags', tags.value], ['overBudget', ticked(overBudget)], ['outdated', ticked(outdated)]],
  };
}

/** @param {AbortSignal} signal */
function earlier(signal) {
  /** @param {import('./types.js').Batch} batch */
  const row = ({ id, createTime, createdBy, prefixes, reexport, state, total, succeeded, failed }) => [
    [
      h('a', { class: 'name', href: href('batch', { id }), 'data-key': id }, moment(createTime), createdBy && `, by ${createdBy}`),
      h('p', 'aside', `${scope(reexport, prefixes)}. ${changes(reexport)}.`),
    ],
    `${count(succeeded)} of ${count(total)}`, count(failed), stateBadge(state),
  ];
  const none = h('p', 'aside', 'Nothing has been re-exported yet.');
  const batches = pager(
    (token, signal) => list('/v1/batches', 'batches', 10, token, { signal }),
    all => all.length > 0 ? table(['Started', '#Baked', '#Failed', ''], all.map(row)) : none, signal);
  batches.restart();
  poll(batches.refresh, signal);
  return panel('Earlier re-exports', batches.element);
}
