// The controls and messages that every page uses.
import { find, h, href } from './dom.js';
import { icon } from './icons.js';
import { complaint } from './words.js';

/** @typedef {import('./dom.js').Child} Child */
/** @typedef {import('./icons.js').IconName} IconName */
/** @typedef {'good' | 'warn' | 'bad' | 'busy' | 'plain'} Tone */

/**
 * @param {string} title
 * @param {Child | Child[]} lead
 * @param {...Child} actions
 */
export const heading = (title, lead, ...actions) =>
  h('header', 'heading', h('div', '', h('h1', '', title), h('p', 'lead', lead)), h('div', 'actions', actions));

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export const panel = (title, ...children) => h('section', { class: 'panel', 'aria-label': title }, h('h2', '', title), ...children);

/**
 * @param {IconName} picture
 * @param {string} title
 * @param {string} text
 * @param {Child} [action]
 */
export const empty = (picture, title, text, action) => h('div', 'empty', icon(picture), h('strong', '', title), h('p', '', text), action);

/**
 * @param {Tone} tone
 * @param {...Child} children
 */
export const notice = (tone, ...children) =>
  h('div', { class: `notice ${tone}`, role: tone === 'bad' ? 'alert' : undefined },
    icon(tone === 'good' ? 'check' : tone === 'plain' ? 'info' : 'alert'), h('div', '', children));

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export const failed = (error, retry) => h('div', { role: 'alert' }, empty('alert', 'This could not be loaded', complaint(error), button('Try again', retry)));

/**
 * @param {Tone} tone
 * @param {string} text
 */
export const badge = (tone, text) => h('span', `badge ${tone}`, text);

/** @type {Record<string, [Tone, string]>} */
const states = {
  waiting: ['plain', 'Waiting'], queued: ['plain', 'Queued'], running: ['busy', 'Running'], succeeded: ['good', 'Done'],
  finished: ['good', 'Finished'], failed: ['bad', 'Failed'], cancelled: ['warn', 'Cancelled'], superseded: ['plain', 'Superseded'],
};

/** @param {string} state Of a job or a batch. */
export const stateBadge = state => badge(...states[state] ?? ['plain', state]);

/** @param {string} id */
export const assetLink = id => h('a', { class: 'name', href: href('asset', { id }), 'data-key': `link ${id}` }, id);

/**
 * @param {string} text
 * @param {Tone} [tone]
 */
export function toast(text, tone = 'good') {
  const shown = find('#toasts').appendChild(notice(tone, text));
  setTimeout(() => shown.remove(), tone === 'bad' ? 10_000 : 4000);
}

/**
 * Makes a button that takes no second press while its action runs, and shows the action's error.
 * @param {Child | Child[]} content
 * @param {() => unknown} action
 * @param {import('./dom.js').Attributes} [attributes]
 */
export function button(content, action, attributes = {}) {
  const element = h('button', { type: 'button', ...attributes }, content);
  element.addEventListener('click', async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = 'true';
    try {
      await action();
    } catch (error) {
      toast(complaint(error), 'bad');
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/**
 * @param {() => unknown} submit
 * @param {string} className
 * @param {...(Child | Child[])} children
 */
export const form = (submit, className, ...children) =>
  h('form', { class: className, submit: event => { event.preventDefault(); submit(); } }, ...children);

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export const field = (label, control, hint) => h('label', 'field', h('span', '', label), control, hint && h('small', '', hint));

/**
 * @param {string} label
 * @param {HTMLInputElement} box
 */
export const choice = (label, box) => h('label', 'choice', box, label);

/**
 * @param {string[][]} options Values with their labels.
 * @param {string} [chosen]
 */
export const select = (options, chosen) => h('select', {}, options.map(([value, label]) => h('option', { value, selected: value === chosen }, label)));

/**
 * @param {string} label
 * @param {string} value
 */
export function searchBox(label, value) {
  const input = h('input', { type: 'search', 'aria-label': label, placeholder: label, value, maxlength: 200 });
  return { input, element: h('div', 'search', icon('search'), input) };
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} label
 * @param {string} [role]
 */
export function bar(share, label, role = 'progressbar') {
  const done = 100 * Math.min(1, share || 0);
  const element = h('div', { class: 'track', role, 'aria-label': label, 'aria-valuenow': Math.round(done) });
  element.style.setProperty('--done', `${done}%`);
  return element;
}

/**
 * Makes a table whose rows become cards on a narrow screen.
 * @param {string[]} columns One that starts with "#" holds figures, and an empty one buttons.
 * @param {(Child | Child[])[][]} rows
 */
export function table(columns, rows) {
  const labels = columns.map(column => column.replace('#', ''));
  const kinds = columns.map(column => column === '' ? 'end' : column.startsWith('#') ? 'figure' : undefined);
  return h('table', {},
    h('thead', {}, h('tr', {}, labels.map((label, i) => h(label ? 'th' : 'td', { class: kinds[i] }, label)))),
    h('tbody', {}, rows.map(row => h('tr', {}, row.map((cell, i) => h('td', { class: kinds[i], 'data-label': i > 0 && labels[i] }, cell))))));
}
