// The rows of a loadout: each asset with its copies and its verdict.
import { fill, h, href, keepingFocus } from './dom.js';
import { bytes, count, counted } from './format.js';
import { icon } from './icons.js';
import { editLoadout, mostCopies } from './loadout.js';
import { assetLink, badge, button, empty } from './widgets.js';
import { reworded } from './words.js';

/** @typedef {import('./types.js').Slot} Slot */
/** @typedef {import('./types.js').Verdict} Verdict */

/** @param {() => void} edited */
export function slotList(edited) {
  const list = h('ul', 'rows');
  const nothing = empty('cube', 'The loadout is empty', 'Add the assets that a level shows together, to see whether they fit.');
  const element = h('div', '', list, nothing);
  /** @type {Map<string, ReturnType<typeof slotRow>>} */
  const rows = new Map();

  return {
    element,
    /**
     * Leaves the rows that stay in place, so that another tab's edit does not disturb typing.
     * @param {Slot[]} slots
     */
    show(slots) {
      const wanted = new Set(slots.map(({ asset }) => asset));
      keepingFocus(element, () => {
        for (const [asset, row] of rows) {
          if (wanted.has(asset)) continue;
          row.element.remove();
          rows.delete(asset);
        }
      });
      for (const [i, { asset, count }] of slots.entries()) {
        const row = rows.get(asset) ?? slotRow(asset, edited);
        rows.set(asset, row);
        row.show(count);
        if (list.children[i] !== row.element) list.insertBefore(row.element, list.children[i] ?? null);
      }
      list.hidden = slots.length === 0;
      nothing.hidden = slots.length > 0;
    },
    /** Says what is wrong with the counts that are typed. */
    problems: () => [...rows].filter(([, row]) => !row.isValid()).map(([asset]) => `Correct the copies of ${asset}.`),
    /** @param {Verdict[]} verdicts An asset without one shows none. */
    judge(verdicts) {
      const byAsset = new Map(verdicts.map(item => [item.asset, item]));
      for (const [asset, row] of rows) row.judge(byAsset.get(asset));
    },
  };
}

/**
 * @param {string} asset
 * @param {() => void} edited
 */
function slotRow(asset, edited) {
  const copies = h('input', { type: 'number', min: 1, max: mostCopies, required: true, 'aria-label': `Copies of ${asset}` });
  const outcome = h('p', 'verdict aside');
  let stored = 0;
  copies.addEventListener('input', () => {
    if (copies.validity.valid) {
      stored = copies.valueAsNumber;
      editLoadout(({ items }) => Object.assign(items.find(item => item.asset === asset) ?? {}, { count: stored }));
    }
    edited();
  });
  function remove() {
    editLoadout(draft => Object.assign(draft, { items: draft.items.filter(item => item.asset !== asset) }));
    edited();
  }

  return {
    element: h('li', 'slot',
      h('div', '', assetLink(asset)),
      h('label', 'choice aside', 'Copies', copies),
      button(icon('close'), remove, { class: 'quiet square', 'aria-label': `Remove ${asset}` }),
      outcome),
    isValid: () => copies.validity.valid,
    /** @param {number} n */
    show(n) {
      if (n !== stored) copies.value = String(n);
      stored = n;
    },
    /** @param {Verdict | undefined} item */
    judge(item) {
      const { valid } = copies.validity;
      copies.ariaInvalid = valid ? null : 'true';
      fill(outcome, valid ? item && verdict(item) : h('span', 'problem', `Copies must be a whole number from 1 to ${count(mostCopies)}.`));
    },
  };
}

/** @param {Verdict} item */
function refusal({ asset, reason, message }) {
  const words = reworded(message.replace('give allLevels', 'keep every level of detail loaded'));
  const remedy = h('a', { href: href('reexport', { asset }), 'aria-label': `Re-export ${asset}` }, 'Re-export');
  return [badge('bad', 'Refused'), ` ${words} `, reason !== 'NOT_FOUND' && remedy];
}

/** @param {Verdict} item */
function verdict(item) {
  const { fits, artifact, lod, coarser } = item;
  if (!fits || !artifact) return refusal(item);
  const { triangles = 0 } = artifact.levels?.[lod ?? 0] ?? artifact;
  const sizeBytes = [artifact, ...coarser].reduce((sum, file) => sum + file.sizeBytes, 0);
  return [
    lod ? badge('warn', `Fits at LOD ${lod}`) : badge('good', 'Fits'),
    ` ${artifact.name} · ${bytes(sizeBytes)} · ${counted(triangles, 'triangle')}`,
  ];
}
