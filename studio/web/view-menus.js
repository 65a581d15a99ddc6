// The menus that choose what the viewer shows. Each appears only if the asset has something to choose.
import { fill, h } from './dom.js';
import { bytes, counted, metres, percent } from './format.js';
import { levelsOf, mainView, viewLabels, viewsOf } from './subjects.js';
import { duration, sameClip } from './timeline.js';
import { button, choice, field } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */
/** @typedef {import('./view-types.js').Choices} Choices */
/** @typedef {import('./view-types.js').Image} Image */
/** @typedef {import('./view-types.js').Pose} Pose */
/** @typedef {(changes: Partial<Choices>) => void} Choose */
/** @typedef {{clips: import('./view-types.js').Clip[], variants: string[], images?: Image[]}} Contents What the views tell of an asset. */

/** @type {Record<string, string>} */
const slots = {
  baseColorTexture: 'Colour',
  metallicRoughnessTexture: 'Metal and roughness',
  normalTexture: 'Normals',
  occlusionTexture: 'Occlusion',
  emissiveTexture: 'Glow',
};

/** @param {Image} image */
function imageName({ slot, material }) {
  const texture = slot.slice(slot.lastIndexOf('/') + 1);
  return [slots[texture] ?? texture.replace('Texture', ''), material].filter(Boolean).join(' of ');
}

/** @param {Pose} pose */
function poseWords({ clip, seconds = 0, morphTarget }) {
  if (clip !== undefined) return `${duration(seconds)} into ${clip || 'a clip with no name'}`;
  return morphTarget === undefined ? 'a trial bend of the joints' : `morph target ${morphTarget} at full weight`;
}

/**
 * A menu whose value is the index of an option. It is rebuilt only when its options change, so that it stays open while a clip plays.
 * @param {string} label
 * @param {(index: number) => void} chosen
 */
function menu(label, chosen) {
  const select = h('select', { 'aria-label': label });
  select.addEventListener('input', () => chosen(select.selectedIndex));
  const element = field(label, select);
  let listed = '';
  return {
    element,
    /** @type {(options: string[], index: number, shown?: boolean) => void} */
    show(options, index, shown = options.length > 1) {
      element.hidden = !shown;
      if (listed !== JSON.stringify(options)) fill(select, options.map(option => h('option', {}, option)));
      listed = JSON.stringify(options);
      if (select.selectedIndex !== index) select.selectedIndex = index;
    },
  };
}

/**
 * @param {Manifest} manifest
 * @param {Choose} choose
 */
export function viewTabs(manifest, choose) {
  const views = viewsOf(manifest);
  const radios = views.map(view => h('input', { type: 'radio', name: 'view', change: () => choose({ view }) }));
  const labels = views.map((view, i) => h('label', {}, radios[i], viewLabels[view]));
  return {
    element: views.length > 0 && h('div', { class: 'segments', role: 'radiogroup', 'aria-label': 'View' }, labels),
    /** @type {(choices: Choices, hasImages: boolean) => void} */
    show: (choices, hasImages) => views.forEach((view, i) => {
      radios[i].checked = view === choices.view;
      labels[i].hidden = view === 'atlas' && !hasImages;
    }),
  };
}

/**
 * @param {Manifest} manifest
 * @param {Choices} choices
 * @param {Choose} choose
 */
export function viewMenus(manifest, choices, choose) {
  /** @type {Contents} */
  let contents = { clips: [], variants: [] };
  const worst = manifest.quality?.worstPose;
  const hasResult = viewsOf(manifest).length > 0;
  const variantNames = () => [...new Set([...contents.variants, ...manifest.variants.map(({ name }) => name)])];
  /** @returns {(Pose | undefined)[]} */
  const poses = () => [
    undefined,
    ...worst && worst.clip === undefined ? [worst] : [],
    ...contents.clips.map(({ name, namesakes }) => ({ clip: name, namesakes, seconds: 0 })),
  ];

  const clip = menu('Clip', index => {
    const pose = poses()[index];
    const playing = pose?.clip !== undefined && !matchMedia('(prefers-reduced-motion)').matches;
    choose({ pose, playing, held: false, beside: Boolean(pose) });
  });
  const level = menu('Level of detail', index => choose({ level: index }));
  const variant = menu('Variant', index => {
    const name = index > 0 ? variantNames()[index - 1] : undefined;
    const onlyInVoxels = name !== undefined && !contents.variants.includes(name) && !manifest.source.voxels;
    choose({ variant: name, ...onlyInVoxels && viewsOf(manifest).includes('voxels') && { view: 'voxels' } });
  });
  const cuts = [undefined, 'front', 'top'];
  const depth = h('input', { type: 'range', min: 5, max: 95, step: 5, value: 40 });
  depth.addEventListener('input', () => cutFrom(choices.cut?.from));
  const cutFrom = (/** @type {string | undefined} */ from) => choose({ cut: from ? { from, percent: depth.valueAsNumber } : undefined });
  const cut = menu('Cut-away', index => cutFrom(cuts[index]));
  const depthField = field('Depth of the cut', depth);
  const image = menu('Image', index => choose({ image: index }));
  image.element.classList.add('long');
  const uvs = choice('Show UVs', h('input', { type: 'checkbox', change: () => choose({ uvs: !choices.uvs }) }));
  const besideBox = h('input', { type: 'checkbox', change: () => choose({ beside: !choices.beside }) });
  const beside = choice('Side by side', besideBox);
  const facts = h('p', 'aside');
  const worstRow = worst && h('div', 'worst-pose',
    h('p', 'aside', `The quality gate’s worst pose is ${poseWords(worst)}.`),
    button('Show the worst pose', () => choose({ pose: worst, playing: false, held: false, beside: true })));

  /** @param {import('./view-types.js').Clip} own */
  function clipName({ name, namesakes, seconds }) {
    const mark = sameClip({ clip: name, namesakes }, worst) ? '▲ ' : '';
    return `${mark}${name || 'No name'}${namesakes > 0 ? ` (${namesakes + 1})` : ''}, ${duration(seconds)}`;
  }

  return {
    element: h('div', 'controls menus',
      clip.element, level.element, variant.element, cut.element, depthField, image.element, uvs, beside, facts, worstRow),
    /** @param {Contents} known */
    show(known) {
      contents = known;
      const flat = choices.view === 'atlas';
      const levels = levelsOf(manifest, choices.view === 'collision' ? mainView(manifest) : choices.view);
      const all = poses();
      const posed = all.findIndex(pose => pose === choices.pose || sameClip(pose, choices.pose));
      const stills = ['At rest', 'The worst pose'].slice(0, all.length - known.clips.length);
      clip.show([...stills, ...known.clips.map(clipName)], posed, all.length > 1 && !flat);
      level.show(levels.map(({ name }) => name), choices.level, levels.length > 1 && hasResult && !reshapes(manifest, choices.variant));
      const names = variantNames();
      const dressed = choices.variant === undefined ? 0 : names.indexOf(choices.variant) + 1;
      variant.show(['None', ...names.map(name => name || 'No name')], dressed, names.length > 0 && !flat);
      cut.show(['None', 'From the front', 'From the top'], cuts.indexOf(choices.cut?.from), !flat);
      depthField.hidden = flat || !choices.cut;
      depth.ariaValueText = `${depth.value}%`;
      image.show((known.images ?? []).map(imageName), choices.image, flat && Boolean(known.images?.length));
      uvs.hidden = !flat;
      beside.hidden = flat || !hasResult;
      besideBox.checked = choices.beside;
      if (worstRow) worstRow.hidden = flat;
      facts.textContent = factsOf(manifest, choices, known, levels);
      facts.hidden = !facts.textContent;
    },
  };
}

/**
 * Reports whether a variant changes a rig's shape, which only the finest level has.
 * @param {Manifest} manifest
 * @param {string | undefined} variant
 */
export const reshapes = ({ variants }, variant) => variants.some(({ name, parts, mesh }) => name === variant && (parts.length > 0 || mesh));

/**
 * Gives the figures of what is on show.
 * @param {Manifest} manifest
 * @param {Choices} choices
 * @param {Contents} contents
 * @param {ReturnType<typeof levelsOf>} levels
 */
function factsOf(manifest, { view, level, image }, { images }, levels) {
  if (view === 'atlas') {
    const shown = images?.[image];
    if (!shown) return images ? 'This level has no images.' : '';
    return `${shown.width} × ${shown.height} pixels, in ${bytes(shown.sizeBytes)} of ${shown.format}.`;
  }
  const shapes = view === 'collision' && manifest.artifacts.find(file => file.collision)?.collision;
  if (shapes) {
    const { hulls, boxes, meshes, coveredPercent, concavityMetres } = shapes;
    const fit = `${percent(coveredPercent)} of the surface is covered, and no shape stands over ${metres(concavityMetres)} off it`;
    return `${counted(hulls + boxes + meshes, 'shape')}. ${fit}.`;
  }
  if (levels.length < 2) return '';
  const { name, holds, errorMetres } = levels[level];
  return `${name}: ${holds}${errorMetres ? `, off by up to ${metres(errorMetres)}` : ''}.`;
}
