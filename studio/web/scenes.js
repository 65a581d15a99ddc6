// Works out, from what someone has chosen, which views must be drawn and how their frames make the pictures.
import { frameOf, only, overlaid, tinted } from './frames.js';
import { levelsOf, mainView, numberedParts, viewLabels } from './subjects.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./darkroom.js').Darkroom} Darkroom */
/** @typedef {import('./view-types.js').Choices} Choices */
/** @typedef {import('./view-types.js').Frame} Frame */
/** @typedef {import('./view-types.js').Shot} Shot */

/**
 * A Side is one of the two pictures: a view, what lies over it, and the view that numbers its parts.
 * @typedef {{view: string, over?: string, numbers?: string, caption: string}} Side
 * @typedef {{shot: Shot, sides: Side[], glance?: boolean}} Scene
 */

/** How much shows of what a selected part stands out from. */
const faded = 0.3;

/**
 * @param {Manifest} manifest
 * @param {Choices} choices
 * @returns {Side[]}
 */
function sidesOf(manifest, { view, level, uvs }) {
  const base = view === 'collision' ? mainView(manifest) : view;
  const caption = [viewLabels[view], level > 0 && levelsOf(manifest, base)[level].name.toLowerCase()].filter(Boolean).join(', ');
  if (view === 'atlas') return [{ view, over: uvs ? 'uvs' : undefined, caption }];
  const numbered = numberedParts(manifest).length > 1;
  const numbers = (/** @type {string} */ of) => numbered ? `${['source', 'voxels'].includes(of) ? of : 'result'}-parts` : undefined;
  const source = { view: 'source', numbers: numbers('source'), caption: viewLabels.source };
  if (view === 'source') return [source];
  return [source, { view: base, over: view === 'collision' ? view : undefined, numbers: numbers(base), caption }];
}

/**
 * Returns the scenes that would show what was chosen, the best first. A pose in a clip is in the frames that play the clip
 * from one side, and in those that go round that pose. The last scene may be a glance: one frame, which is soon drawn.
 * @param {Manifest} manifest
 * @param {Choices} choices
 * @returns {Scene[]}
 */
export function scenesFor(manifest, choices) {
  const { view, level, variant, cut, pose, turn, image, held, playing } = choices;
  const sides = sidesOf(manifest, choices);
  if (view === 'atlas') return [{ shot: { level, image }, sides }];
  const round = { shot: { level, variant, cut, pose }, sides };
  const glance = { shot: { ...round.shot, turn }, sides, glance: true };
  if (pose?.clip === undefined) return [round, glance];
  const film = { shot: { ...round.shot, pose: { ...pose, seconds: 0 }, play: true, turn }, sides };
  return playing ? [film] : held ? [round, film, glance] : [film, round, glance];
}

/** @param {Scene} scene */
export const viewsIn = ({ sides }) => [...new Set(sides.flatMap(({ view, over, numbers }) => [view, over ?? [], numbers ?? []].flat()))];

/**
 * Returns the shot of one close frame of a scene.
 * @param {Scene} scene
 * @param {Choices} choices
 * @param {import('./view-types.js').Window} window
 * @returns {Shot}
 */
export const closeShot = ({ shot }, { turn, pose }, window) =>
  shot.image === undefined ? { ...shot, pose: shot.play ? pose : shot.pose, play: undefined, turn, window } : { ...shot, window };

/**
 * Returns the index of the last of some times that is not after a moment.
 * @param {number[]} times
 * @param {number} seconds
 */
export const frameAt = (times, seconds) => Math.max(0, times.findLastIndex(time => time <= seconds));

/**
 * Returns a view's frame for what was chosen, if it has been drawn.
 * @param {Darkroom} room
 * @param {Shot} shot
 * @param {string | undefined} view
 * @param {Choices} choices
 */
export function chosenFrame(room, shot, view, { turn, pose }) {
  const strip = view === undefined ? undefined : room.find(shot, view);
  return strip && frameOf(strip, shot.play ? frameAt(strip.seconds, pose?.seconds ?? 0) : strip.frames > 1 ? turn : 0);
}

/**
 * Lays a side's frames over each other, and makes the selected part stand out.
 * @param {Darkroom} room
 * @param {Shot} shot
 * @param {Side} side
 * @param {Choices} choices
 * @returns {{frame: Frame, partHidden?: boolean} | undefined}
 */
export function composed(room, shot, { view, over, numbers }, choices) {
  const { part } = choices;
  const [plain, above, parts] = [view, over, numbers].map(name => chosenFrame(room, shot, name, choices));
  if (!plain || (over && !above) || (numbers && !parts)) return undefined;
  if (view === 'atlas') return { frame: above ? overlaid(plain, tinted(above, 1), 1, 0.6) : plain };
  const frame = above ? overlaid(plain, above, 0.7) : plain;
  if (part === undefined) return { frame };
  const keepsColours = view === 'error' || above;
  const own = parts ? only(frame, parts, part) : frame;
  if (own) return { frame: overlaid(frame, keepsColours ? own : tinted(own, 0.4), 1, faded) };
  const behind = chosenFrame(room, { ...shot, part }, 'part', choices);
  return { frame: overlaid(frame, behind ? tinted(behind, 0.6) : frame, behind ? 0.7 : 0, faded), partHidden: true };
}
