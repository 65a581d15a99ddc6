// Has a worker draw views of one revision, and keeps those that were used last.
import { artifact, assetPath, post } from './api.js';
import { follow } from './live.js';
import { explanation } from './words.js';

/** @typedef {import('./view-types.js').Shot} Shot */
/** @typedef {import('./view-types.js').Strip} Strip */
/** @typedef {import('./view-types.js').Wish} Wish */
/** @typedef {ReturnType<typeof darkroom>} Darkroom */

const mostPixels = 64e6;
const mostJobs = 2;
/** The milliseconds for which a wish must stand, so that a drag does not start a job at every step. */
const settling = 150;

/**
 * Leaves out of a shot what a view ignores. A view has one close-up at a time, whatever its window.
 * @param {Shot} shot
 * @param {string} view
 */
function keyOf({ level, variant, pose, play, turn, cut, window, part, image }, view) {
  const ofSource = ['source', 'source-parts', 'part', 'collision'].includes(view);
  const when = pose && [pose.clip, pose.namesakes, play || pose.seconds, pose.morphTarget, pose.bend];
  return JSON.stringify([view, ofSource ? 0 : level ?? 0, variant, when, turn, cut, Boolean(window), view === 'part' && part, image]);
}

/**
 * @param {import('./types.js').Manifest} manifest
 * @param {AbortSignal} signal
 * @param {() => void} changed Hears of each new picture, and of progress.
 */
export function darkroom({ asset, revision }, signal, changed) {
  /** @type {Map<string, Strip>} The one that was used last is last. */
  const kept = new Map();
  /** @type {Map<string, unknown>} */
  const errors = new Map();
  /** @type {Set<{keys: string[], job?: import('./types.js').Job}>} */
  const underWay = new Set();
  /** @type {Wish[]} */
  let wishes = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {Wish} wish */
  const lacking = ({ shot, views }) => views.filter(view => {
    const strip = kept.get(keyOf(shot, view));
    return !strip || JSON.stringify(strip.asked) !== JSON.stringify(shot.window);
  });
  const takeOf = (/** @type {string} */ key) => [...underWay].find(({ keys }) => keys.includes(key));

  function start() {
    for (const { shot, views, spare } of wishes) {
      const missing = lacking({ shot, views }).filter(view => !errors.has(keyOf(shot, view)) && !takeOf(keyOf(shot, view)));
      if (missing.length > 0 && underWay.size < (spare ? 1 : mostJobs) && !signal.aborted) draw(shot, missing);
    }
  }

  /**
   * @param {Shot} shot
   * @param {string[]} views
   */
  async function draw(shot, views) {
    /** @type {{keys: string[], job?: import('./types.js').Job}} */
    const take = { keys: views.map(view => keyOf(shot, view)) };
    underWay.add(take);
    /** @param {import('./types.js').Job} job */
    const report = job => {
      take.job = job;
      changed();
    };
    try {
      const { job } = await post(assetPath(asset, 'views'), { body: { revision, shot: { ...shot, views } }, signal });
      const ended = await follow(job, report, signal);
      if (ended.failure) throw new Error(explanation(ended.failure));
      const strips = await Promise.all(views.map(name => fetched(ended.views.find(view => view.name === name), signal)));
      strips.forEach((strip, i) => keep(take.keys[i], { ...strip, asked: shot.window }));
    } catch (error) {
      for (const key of take.keys) errors.set(key, error);
    }
    underWay.delete(take);
    if (signal.aborted) return;
    changed();
    start();
  }

  /**
   * @param {string} key
   * @param {Strip} strip
   */
  function keep(key, strip) {
    kept.delete(key);
    kept.set(key, strip);
    const wished = new Set(wishes.flatMap(({ shot, views }) => views.map(view => keyOf(shot, view))));
    let pixels = [...kept.values()].reduce((sum, { frames, side }) => sum + frames * side * side, 0);
    for (const [old, { frames, side }] of kept) {
      if (pixels <= mostPixels || wished.has(old)) continue;
      pixels -= frames * side * side;
      kept.delete(old);
    }
  }

  return {
    /**
     * Returns a view if it has been drawn. A close-up may be of an earlier window.
     * @param {Shot} shot
     * @param {string} view
     */
    find(shot, view) {
      const key = keyOf(shot, view);
      const strip = kept.get(key);
      if (strip && kept.delete(key)) kept.set(key, strip);
      return strip;
    },

    /**
     * Says what should be drawn now, the most needed first.
     * @param {Wish[]} all
     */
    wish(all) {
      if (JSON.stringify(all) === JSON.stringify(wishes)) return;
      clearTimeout(timer);
      timer = setTimeout(start, wishes.length > 0 ? settling : 0);
      wishes = all;
    },

    /**
     * Says what someone is waiting for, if anything.
     * @returns {import('./view-types.js').Wait | undefined}
     */
    waiting() {
      const keys = wishes.flatMap(wish => wish.spare ? [] : lacking(wish).map(view => keyOf(wish.shot, view)));
      if (keys.length === 0) return undefined;
      const failed = keys.find(key => errors.has(key));
      return { job: takeOf(keys[0])?.job, error: failed && errors.get(failed) };
    },

    retry() {
      errors.clear();
      start();
      changed();
    },
  };
}

/**
 * @param {import('./view-types.js').View | undefined} view
 * @param {AbortSignal} signal
 */
async function fetched(view, signal) {
  if (!view) throw new Error('the service did not draw this view');
  const png = new Blob([await artifact(view.sha256, signal)], { type: 'image/png' });
  return { ...view, bitmap: await createImageBitmap(png, { colorSpaceConversion: 'none' }) };
}
