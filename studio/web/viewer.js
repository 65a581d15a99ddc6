// Compares an asset's source with what was baked from it, in frames that a worker draws on request.
import { darkroom } from './darkroom.js';
import { fill, h } from './dom.js';
import { percent } from './format.js';
import { partAt } from './frames.js';
import { chosenFrame, closeShot, composed, scenesFor, viewsIn } from './scenes.js';
import { stage } from './stage.js';
import { levelsOf, mainView, viewsOf } from './subjects.js';
import { thumbnail } from './thumbnail.js';
import { sameClip, timeline } from './timeline.js';
import { turning } from './turning.js';
import { reshapes, viewMenus, viewTabs } from './view-menus.js';
import { waitingNote } from './waiting.js';

/** @typedef {import('./scenes.js').Scene} Scene */
/** @typedef {import('./view-types.js').Choices} Choices */
/** @typedef {import('./view-types.js').Wish} Wish */

/** Reading a source of this many triangles takes longer than drawing it, so a glance would save no time. */
const denseSource = 300_000;

/**
 * Shows the asset's preview until its first frames are ready.
 * @param {import('./types.js').Manifest} manifest
 * @param {{picked: (part: number | undefined) => void, measured: (metres: number[]) => void}} on
 * @param {AbortSignal} signal
 */
export function viewer(manifest, on, signal) {
  /** @type {Choices} */
  const choices = { view: mainView(manifest), level: 0, turn: 0, held: false, playing: false, beside: false, image: 0, uvs: false };
  const room = darkroom(manifest, signal, show);
  const turner = turning(turned, signal);
  const screen = stage('Share that shows the source', thumbnail(manifest, signal), { moved: show, turned: turner.by, picked }, signal);
  const tabs = viewTabs(manifest, choose);
  const menus = viewMenus(manifest, choices, choose);
  const player = timeline(choices, choose, manifest.quality?.worstPose, signal);
  const note = waitingNote(room.retry);
  const legend = h('div', 'legend');
  screen.notes.append(note.progress, legend);
  const element = h('section', { class: 'viewer', 'aria-label': 'Viewer' },
    screen.element, note.failure, player.element, h('div', 'controls', tabs.element, turner.element, screen.zoom.element), menus.element);

  /** @type {import('./view-menus.js').Contents | undefined} */
  let contents;
  /** @type {import('./view-types.js').Image[][]} By level. */
  const images = [];
  /** @type {{pose?: import('./view-types.js').Pose, times: number[]}} */
  let film = { times: [] };
  /** @type {Scene | undefined} What is on the stage. */
  let shown;
  /** @type {Scene | undefined} The last that went all the way round, which can stand in for any other. */
  let standIn;

  /** @param {Partial<Choices>} changes */
  function choose(changes) {
    const wasFlat = choices.view === 'atlas';
    Object.assign(choices, changes);
    const flat = choices.view === 'atlas';
    const levels = levelsOf(manifest, choices.view === 'collision' ? mainView(manifest) : choices.view);
    if (choices.level >= levels.length || reshapes(manifest, choices.variant)) choices.level = 0;
    if ('level' in changes || choices.image >= images[choices.level]?.length) choices.image = 0;
    if (changes.playing || flat) turner.stop();
    if (flat) choices.playing = false;
    if (flat === wasFlat) show();
    else screen.zoom.reset();
  }

  /**
   * A clip plays from one side at a time, so it stops while the model keeps turning.
   * @param {number} turn
   */
  function turned(turn) {
    const playing = choices.playing && !turner.spins();
    choose({ turn, playing, held: !playing });
  }

  /** @type {(side: number, point: {x: number, y: number}) => void} */
  function picked(side, point) {
    const numbers = (shown?.sides[side] ?? shown?.sides[0])?.numbers;
    if (!shown || !numbers) return;
    const window = screen.closeUp();
    const close = window && !room.waiting() && chosenFrame(room, closeShot(shown, choices, window), numbers, choices);
    const frame = close || chosenFrame(room, shown.shot, numbers, choices);
    on.picked(frame && partAt(frame, point));
  }

  /**
   * Notes what a scene's views say of the asset.
   * @param {Scene} scene
   */
  function learn({ shot }) {
    const source = room.find(shot, 'source');
    if (source && !contents) {
      contents = { clips: source.clips, variants: source.variants };
      on.measured(source.sizeMetres);
    }
    if (source && shot.play) film = { pose: shot.pose, times: source.seconds };
    const result = room.find(shot, 'result') ?? room.find({ level: shot.level }, 'result');
    if (result) images[shot.level ?? 0] = result.images;
  }

  /**
   * Puts a scene on the stage, and returns what would make it better.
   * @param {Scene} scene
   * @param {boolean} stale
   * @returns {Wish[]}
   */
  function present(scene, stale) {
    const { shot, sides } = scene;
    const still = !stale && !choices.playing && !turner.spins();
    const earlier = still && screen.closeUp();
    const wholes = sides.flatMap(side => composed(room, shot, side, choices) ?? []);
    screen.show(wholes.map(({ frame }, i) => ({
      whole: frame,
      close: earlier ? composed(room, closeShot(scene, choices, earlier), sides[i], choices)?.frame : undefined,
      caption: sides[i].caption,
    })), { beside: choices.beside, stale });
    shown = scene;
    if (shot.turn === undefined) standIn = scene;

    const hidden = wholes[0].partHidden && !stale;
    const scale = room.find(shot, sides.at(-1)?.view ?? '')?.scalePercent;
    if (hidden) fill(legend, whereabouts(manifest, choices.part ?? 0));
    else fill(legend, scale !== undefined && ['Exact', h('span', 'ramp'), `Off by ${percent(scale)} of its size`]);
    const window = still && screen.closeUp();
    const closely = window ? [closeShot(scene, choices, window)] : [];
    return [
      ...hidden ? [shot, ...closely].map(each => ({ shot: { ...each, part: choices.part }, views: ['part'] })) : [],
      ...closely.map(each => ({ shot: each, views: viewsIn(scene) })),
    ];
  }

  function show() {
    const scenes = scenesFor(manifest, choices);
    scenes.forEach(learn);
    const isDrawn = (/** @type {Scene | undefined} */ scene) => scene && viewsIn(scene).every(view => room.find(scene.shot, view));
    const exact = scenes.find(isDrawn);
    const scene = exact ?? [standIn].find(isDrawn);
    const improvements = scene ? present(scene, !exact) : [];
    const glances = scenes.filter(({ glance }) => glance && !exact && contents && (manifest.source.triangles ?? 0) < denseSource);
    room.wish([...[...glances, scenes[0]].flatMap(needs), ...improvements, ...spares()]);

    const wait = room.waiting();
    note.show(wait);
    element.ariaBusy = String(Boolean(wait && !wait.error));
    turner.element.hidden = choices.view === 'atlas';
    tabs.show(choices, images.some(own => own.length > 0));
    menus.show({ clips: [], variants: [], ...contents, images: images[choices.level] });
    player.show(sameClip(film.pose, choices.pose) ? film.times : []);
  }

  /**
   * An image can be asked for only once the result's view has listed it.
   * @param {Scene} scene
   * @returns {Wish[]}
   */
  function needs(scene) {
    const listed = images[choices.level];
    if (choices.view !== 'atlas' || listed?.length > 0) return [{ shot: scene.shot, views: viewsIn(scene) }];
    return listed ? [] : [{ shot: { level: choices.level }, views: ['result'] }];
  }

  /**
   * The other views of the asset as it first shows are drawn ahead, so that choosing one needs no wait.
   * @returns {Wish[]}
   */
  function spares() {
    if (!contents || choices.pose || choices.cut || choices.level > 0 || choices.variant !== undefined) return [];
    const views = viewsOf(manifest).filter(view => view !== 'atlas').flatMap(view => viewsIn(scenesFor(manifest, { ...choices, view })[0]));
    return [{ shot: {}, views: [...new Set(views)], spare: true }];
  }

  show();
  return {
    element,
    /** @param {number | undefined} part An index into the manifest's parts. */
    highlight: part => choose({ part, ...choices.view === 'atlas' && part !== undefined && { view: mainView(manifest) } }),
  };
}

/**
 * Says why the source's picture has none of a part.
 * @param {import('./types.js').Manifest} manifest
 * @param {number} part
 */
function whereabouts({ meshParts, findings }, part) {
  /** @param {import('./types.js').Finding} finding One that is not a warning is a rule's doing. */
  const isRemoval = ({ code, severity }) => code === 'PART_REMOVED' && severity === 'info';
  const removed = meshParts[part]?.facesAfter === 0 && findings.some(isRemoval);
  return removed ? 'A part that a rule removes is not drawn' : 'Out of sight, so shown as in the source';
}
