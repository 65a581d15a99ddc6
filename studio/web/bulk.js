// Makes one change to each of some assets, once the user has confirmed it, and names those that it failed for.
import { ask } from './dialog.js';
import { h } from './dom.js';
import { count, counted } from './format.js';
import { tenure } from './tenure.js';
import { bar, notice, toast } from './widgets.js';
import { complaint } from './words.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./dom.js').Child} Child */

/**
 * @typedef {object} Change
 * @property {string} title
 * @property {Child[]} body
 * @property {string} confirm
 * @property {string} done Says what was done, before the assets: "Removed".
 * @property {boolean} [destroys]
 * @property {() => boolean} [ready] Says whether the body's fields allow the change. If not, it shows why.
 * @property {(manifest: Manifest) => Promise<unknown>} apply
 */

const callsAtOnce = 4;

/**
 * Names one asset, or counts several.
 * @param {Manifest[]} manifests
 */
export const subject = manifests => manifests.length === 1 ? `“${manifests[0].asset}”` : counted(manifests.length, 'asset');

/**
 * @param {string} label
 * @param {Child[][]} items
 */
const roll = (label, items) => h('ul', { class: 'roll', tabindex: 0, 'aria-label': label }, items.map(item => h('li', '', item)));

/**
 * Lists the assets that a title has only counted.
 * @param {Manifest[]} manifests
 */
export const namesOf = manifests => manifests.length > 1 && roll('Assets', manifests.map(({ asset }) => [h('span', 'name', asset)]));

/**
 * Closing the dialog stops the change after the calls that are under way.
 * @param {Manifest[]} manifests
 * @param {Change} change
 * @param {(changed: Manifest[]) => void} after Is told of each attempt that changed something.
 */
export function changeEach(manifests, change, after) {
  const signedIn = tenure();
  let left = manifests;
  const dialog = ask(change, async () => {
    if (change.ready?.() === false) return;
    const { changed, failures } = await attempt();
    if (signedIn.aborted) return;
    left = left.filter(manifest => !changed.includes(manifest));
    if (left.length === 0) {
      dialog.close();
      toast(`${change.done} ${subject(manifests)}.`);
    } else if (dialog.signal.aborted) {
      const names = failures.map(({ asset }) => `“${asset}”`).join(', ');
      toast(`${tally()}${names && ` It failed for ${names}.`}`, names ? 'bad' : 'warn');
    } else {
      const question = left.length === manifests.length ? change.body : []; // Its fields can still be put right.
      dialog.show([...question, ...report(failures)], { cancel: 'Close', confirm: 'Try again' });
    }
    if (changed.length > 0) after(changed);
  });

  const tally = () => `${change.done} ${count(manifests.length - left.length)} of ${counted(manifests.length, 'asset')}.`;

  async function attempt() {
    const waiting = [...left];
    /** @type {Manifest[]} */
    const changed = [];
    /** @type {{asset: string, error: unknown}[]} */
    const failures = [];
    async function work() {
      for (let manifest; !dialog.signal.aborted && (manifest = waiting.shift());) {
        const share = (changed.length + failures.length) / left.length;
        if (left.length > callsAtOnce) dialog.show([bar(share, 'Progress')], { cancel: 'Stop', confirm: change.confirm });
        try {
          await change.apply(manifest);
          changed.push(manifest);
        } catch (error) {
          failures.push({ asset: manifest.asset, error });
        }
      }
    }
    await Promise.all(Array.from({ length: callsAtOnce }, work));
    return { changed, failures: failures.sort((a, b) => a.asset.localeCompare(b.asset)) };
  }

  /** @param {{asset: string, error: unknown}[]} failures */
  function report(failures) {
    if (manifests.length === 1) return [notice('bad', complaint(failures[0].error))];
    return [
      notice('bad', `${tally()} It failed for ${failures.length === 1 ? 'this one' : 'these'}:`),
      roll('Failures', failures.map(({ asset, error }) => [h('span', 'name', asset), h('p', 'aside', complaint(error))])),
    ];
  }
}
