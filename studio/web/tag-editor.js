// Edits the tags of one asset or several. It sends only what was added and removed, so it undoes no one else's edit.
import { assetPath, post } from './api.js';
import { changeEach, subject } from './bulk.js';
import { fill, h } from './dom.js';
import { count, listed } from './format.js';
import { icon } from './icons.js';
import { libraryTags } from './library-search.js';
import { button, field } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

const mostTags = 32;
const longestTag = 200;

/**
 * @param {Manifest[]} manifests
 * @param {(changed: Manifest[]) => void} after
 */
export function editTags(manifests, after) {
  /** @type {Map<string, number>} How many of the assets have each tag. */
  const had = new Map();
  for (const tag of manifests.flatMap(({ tags }) => [...new Set(tags)])) had.set(tag, (had.get(tag) ?? 0) + 1);
  /** @type {Set<string>} */
  const added = new Set();
  /** @type {Set<string>} */
  const removed = new Set();

  const chips = h('ul', { class: 'tag-list', 'aria-label': 'Tags' });
  const known = h('datalist', { id: 'known-tags' });
  const input = h('input', { list: known.id, autofocus: true, autocomplete: 'off', placeholder: 'props, level 1' });
  const problem = h('p', { class: 'aside objection', role: 'alert' });
  // The suggestions only save typing.
  libraryTags().then(tags => fill(known, tags.map(({ tag }) => h('option', { value: tag }))), () => {});

  /** @param {string} tag */
  function chip(tag) {
    const holders = added.has(tag) ? manifests.length : had.get(tag) ?? 0;
    const drop = () => {
      added.delete(tag);
      if (had.has(tag)) removed.add(tag);
      draw();
      input.focus();
    };
    return h('li', 'tag',
      h('span', 'name', tag),
      holders < manifests.length && h('span', 'aside', `on ${count(holders)} of ${count(manifests.length)}`),
      button(icon('close'), drop, { class: 'quiet square', 'aria-label': `Remove the tag ${tag}` }));
  }

  function draw() {
    const tags = [...new Set([...had.keys(), ...added])].filter(tag => !removed.has(tag));
    fill(chips, tags.length > 0 ? tags.map(chip) : h('li', 'aside', 'No tags'));
  }

  /** @param {string} text */
  function complain(text) {
    fill(problem, text);
    input.ariaInvalid = text ? 'true' : null;
    return !text;
  }

  /** Adds what has been typed, and reports whether it could. */
  function take() {
    const suggested = [...known.options].some(({ value }) => value === input.value); // It may have a comma.
    const tags = suggested ? [input.value] : listed(input.value);
    if (tags.some(tag => new TextEncoder().encode(tag).length > longestTag)) return complain('This tag is too long. Shorten it.');
    if (new Set([...added, ...tags]).size > mostTags) return complain(`An asset can have ${mostTags} tags at most.`);
    for (const tag of tags) {
      removed.delete(tag);
      if (had.get(tag) !== manifests.length) added.add(tag);
    }
    input.value = '';
    draw();
    return complain('');
  }
  input.addEventListener('keydown', event => {
    if (event.key !== 'Enter' || event.isComposing || !input.value.trim()) return;
    event.preventDefault();
    take();
  });
  draw();

  changeEach(manifests, {
    title: `Tags of ${subject(manifests)}`,
    body: [h('div', 'adding', field('Add tags', input), button('Add', take)), problem, chips, known],
    confirm: 'Save',
    done: 'Saved the tags of',
    ready: () => take() && complain(added.size + removed.size > 0 ? '' : 'Nothing has changed. Add or remove a tag, or cancel.'),
    apply({ asset, tags }) {
      // A call takes no more tags than one asset can have, and a selection has more.
      const remove = removed.size > mostTags ? tags.filter(tag => removed.has(tag)) : [...removed];
      return added.size + remove.length > 0 ? post(assetPath(asset, 'tags'), { body: { add: [...added], remove } }) : Promise.resolve();
    },
  }, after);
}
