// The files that have been picked and not yet sent, as the models that they make up.
import { fill, h, keepingFocus } from './dom.js';
import { count } from './format.js';
import { naming } from './naming.js';
import { group } from './sources.js';
import { notice, panel, toast } from './widgets.js';
import { complaint } from './words.js';

/** @typedef {import('./zip.js').Entry} Entry */
/** @typedef {import('./sources.js').Source} Source */

/**
 * @param {import('./types.js').Service} service
 * @param {import('./types.js').Standing[]} targets The assets to upload new versions of, if the user came for that.
 * @param {() => {rig: boolean, clips: string[]}} grouping The settings that decide which files go together.
 * @param {() => void} changed
 */
export function staging(service, targets, grouping, changed) {
  /** @type {Map<string, Entry>} */
  const chosen = new Map();
  /** @type {Source[]} */
  let sources = [];
  /** @type {Entry[]} */
  let replaced = [];
  let groupedBy = '';
  let round = 0;
  const element = h('div', 'stack');
  const names = naming(service, targets, remove, changed);

  /** @param {Entry[] | Promise<Entry[]>} more */
  async function add(more) {
    try {
      const added = await more;
      replaced = [];
      for (const entry of added) {
        if (chosen.has(entry.path)) replaced.push(entry);
        chosen.set(entry.path, entry);
      }
      await regroup();
    } catch (error) {
      toast(complaint(error), 'bad');
    }
  }

  async function regroup() {
    const mine = ++round;
    const { rig, clips } = grouping();
    groupedBy = JSON.stringify({ rig, clips });
    const found = await group([...chosen.values()], service.formats, rig, clips);
    if (mine !== round) return;
    sources = found.sources;
    keepingFocus(element, () => {
      const rows = names.rowsFor(sources);
      fill(element, sameName(replaced), rows.length > 0 && panel('Asset names', h('ul', 'rows', rows)), leftOut(found.unused));
    });
    changed();
  }

  /** @param {Source} unwanted */
  function remove(unwanted) {
    const needed = new Set(sources.flatMap(source => source === unwanted ? [] : source.entries));
    for (const entry of unwanted.entries) if (!needed.has(entry)) chosen.delete(entry.path);
    return add([]);
  }

  return {
    element,
    names,
    add,
    /** Groups the files again if the settings ask for that. */
    follow: () => JSON.stringify(grouping()) !== groupedBy && add([]),
    clear() {
      chosen.clear();
      names.forget();
      return add([]);
    },
  };
}

/** @param {Entry[]} entries */
const some = entries =>
  `${entries.slice(0, 3).map(({ path }) => path).join(', ')}${entries.length > 3 ? ` and ${count(entries.length - 3)} more` : ''}`;

/** @param {Entry[]} replaced */
const sameName = replaced => replaced.length > 0 && h('div', { role: 'alert' }, notice('warn',
  h('strong', '', `Picked twice: ${some(replaced)}`),
  'Of two files with one name, only the later is kept. To send both, drop the folders that hold them.'));

/** @param {Entry[]} unused */
const leftOut = unused => unused.length > 0 && notice('warn',
  h('strong', '', `Left out: ${some(unused)}`),
  'No model here uses these, or they repeat one in another format. Export USD and Blender files as GLB first.');
