// Lists an asset's parts and what became of each. One can be selected.
import { fill, h, keepingFocus } from './dom.js';
import { count, counted, percent } from './format.js';
import { effectOn, partName, partRules, selectorOf } from './part-rules.js';
import { may } from './session.js';
import { badge, button, panel, searchBox, select } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

/**
 * @typedef {object} Row
 * @property {number} index In the manifest.
 * @property {number} shownAs The index that the viewer knows it by: that of the first part that the same rule selects.
 * @property {string} name
 * @property {string} role
 * @property {string[]} lines
 * @property {boolean} [gone]
 * @property {number} size
 * @property {number} error
 */

const mostListed = 100;
/** A list of up to this many needs no search. */
const fewParts = 8;

/** @type {Record<string, (a: Row, b: Row) => number>} */
const orders = { listed: () => 0, size: (a, b) => b.size - a.size, error: (a, b) => b.error - a.error };

/**
 * @param {Manifest} manifest
 * @returns {Row[]}
 */
function meshRows(manifest) {
  /** @type {Map<string, number>} */
  const firsts = new Map();
  return manifest.meshParts.map((part, index) => {
    const { node, sourceNode, material, role, facesBefore, facesAfter, gapPercent, joined } = part;
    const key = JSON.stringify(selectorOf(part));
    if (!firsts.has(key)) firsts.set(key, index);
    const { lock, weight } = effectOn(manifest, part);
    const error = gapPercent === undefined ? '' : gapPercent < 0.005 ? ' · exact' : ` · off by ${percent(gapPercent)}`;
    return {
      index,
      shownAs: firsts.get(key) ?? index,
      name: partName(part),
      role: role === 'lod' ? 'Level' : role.replace(/^./, first => first.toUpperCase()),
      lines: [
        [(node || sourceNode) && material, joined && 'joined', lock ? 'locked' : weight && `weight ${weight}`].filter(Boolean).join(' · '),
        `${count(facesBefore)} → ${counted(facesAfter, 'triangle')}${error}`,
      ],
      gone: facesAfter === 0 && facesBefore > 0,
      size: facesAfter,
      error: gapPercent ?? 0,
    };
  });
}

/**
 * @param {Manifest} manifest
 * @returns {Row[]}
 */
const rigRows = ({ parts }) => parts.map(({ name, parent, voxels }, index) => ({
  index,
  shownAs: index,
  name,
  role: parent === undefined ? 'Root' : 'Child',
  lines: [[counted(voxels, 'voxel'), parent !== undefined && `moves with ${parent}`].filter(Boolean).join(' · ')],
  size: voxels,
  error: 0,
}));

/**
 * @param {Manifest} manifest
 * @param {import('./types.js').Visit} visit
 * @param {(part: number | undefined) => void} highlight
 */
export function partList(manifest, { service, query }, highlight) {
  const ofMesh = !manifest.source.voxels;
  const rows = ofMesh ? meshRows(manifest) : rigRows(manifest);
  const rules = ofMesh && may(service, 'write') ? partRules(manifest, query) : undefined;
  const search = searchBox('Find a part', '');
  const order = select([['listed', 'As listed'], ['size', 'Largest'], ...ofMesh ? [['error', 'Worst']] : []]);
  order.ariaLabel = 'Order of the parts';
  const list = h('div', { class: 'part-list', role: 'radiogroup', 'aria-label': 'Selected part' });
  const more = h('p', 'aside');
  const clear = button('Deselect', () => {
    list.querySelector('input')?.focus({ preventScroll: true });
    choose(undefined);
  }, { class: 'quiet', hidden: true });
  /** @type {number | undefined} */
  let selected;

  /** @param {Row} row */
  const item = ({ index, name, role, lines, gone }) => h('label', 'part',
    h('input', { type: 'radio', name: 'part', checked: index === selected, 'data-key': index, change: () => choose(index) }),
    h('span', 'name', name),
    gone ? badge('warn', 'Gone') : badge('plain', role),
    lines.map(line => line && h('span', 'aside', line)));

  function show() {
    const sought = search.input.value.trim().toLowerCase();
    const fits = (/** @type {Row} */ { name, role, lines }) => `${name} ${role} ${lines[0]}`.toLowerCase().includes(sought);
    const found = rows.filter(fits).sort(orders[order.value]);
    const listed = found.slice(0, mostListed);
    if (selected !== undefined && !listed.includes(rows[selected])) listed.unshift(rows[selected]);
    keepingFocus(list, () => fill(list, listed.map(item)));
    more.textContent = found.length > 0 ? `These are ${mostListed} of ${count(found.length)}. Search for more.` : 'No part has that name.';
    more.hidden = found.length > 0 && found.length <= mostListed;
  }

  /** @param {number | undefined} index */
  function choose(index) {
    selected = index;
    clear.hidden = index === undefined;
    show();
    const row = list.querySelector(':checked')?.parentElement;
    if (row) list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
    rules?.select(index === undefined ? undefined : manifest.meshParts[index]);
    highlight(index === undefined ? undefined : rows[index].shownAs);
  }

  search.input.addEventListener('input', show);
  order.addEventListener('input', show);
  show();
  const element = panel('Parts',
    clear,
    rows.length > fewParts && h('div', 'part-filters', search.element, order),
    list,
    more,
    ofMesh && (rules?.element ?? h('p', 'aside', 'Giving a part a rule needs the write role.')));
  element.classList.add('parts');
  element.querySelector('h2')?.append(' ', badge('plain', count(rows.length)));
  return { element, choose };
}
