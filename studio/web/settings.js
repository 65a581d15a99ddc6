// Every setting of a recipe, with the words that the studio has for it.
import { decimal, entries, factors, levels, megabytes, names, oneOf, someOf, whole, yesOrNo } from './setting-kinds.js';
import { findingTitles } from './titles.js';

/** @typedef {import('./types.js').Settings} Settings */

/**
 * @typedef {object} Setting
 * @property {string} name As a recipe's JSON has it.
 * @property {string} label
 * @property {import('./setting-kinds.js').Kind} kind
 * @property {string} [unit]
 * @property {string} [hint]
 * @property {boolean} [wide] Whether its field needs a whole row.
 * @property {string[]} [excludes] The settings that it displaces.
 * @property {string} [whyNoField]
 */

export const engines = [
  ['core', 'Core glTF'],
  ['three', 'three.js'],
  ['babylon', 'Babylon.js'],
  ['unity', 'Unity (glTFast)'],
  ['godot', 'Godot 4'],
  ['bevy', 'Bevy'],
];

const axis = oneOf(['y', 'z', 'x', '-y', '-z', '-x'].map(name => [name, name.toUpperCase()]));
const positive = decimal(1e-6, 1e6);
const tolerance = decimal(1e-9, 1e6);

const textures = [['auto', 'Closest look'], ['keep', 'Keep the source’s'], ['bake', 'Bake new ones'], ['none', 'Vertex colours']];
const units = [['mm', 'Millimetres'], ['cm', 'Centimetres'], ['m', 'Metres'], ['in', 'Inches']];
const shapes = [['hulls', 'Convex hulls'], ['hull', 'One hull'], ['box', 'One box'], ['mesh', 'Triangle mesh']];

const outputs = [
  ['mesh', 'Mesh'],
  ['voxels', 'Voxels'],
  ['preview', 'Thumbnail'],
  ['collision', 'Collision shapes'],
  ['impostor', 'Impostor'],
  ['blocks', 'Mesh of the voxels'],
  ['qb', 'Qubicle file'],
];

const losses = [
  ['TEXTURE_WITHOUT_IMAGE', 'A missing image'],
  ['MATERIALS_MISSING', 'A missing material library'],
  ['PART_REMOVED', 'A part that does not fit'],
  ['ATTRIBUTE_DROPPED', 'Some vertex data'],
  ['CHANNEL_DROPPED', 'Part of an animation'],
  ['SURFACE_DROPPED', 'A NURBS or patch surface'],
  ['EXTENSION_IGNORED', 'What the engine ignores'],
  ['VOXELS_DAMAGED', 'Damage to the voxels'],
];

const findings = Object.entries(findingTitles).filter(([code]) => code !== 'MATERIALS_MERGED').sort((a, b) => a[1].localeCompare(b[1]));

/** @type {Setting[]} Those that the form always shows. */
export const mainSettings = [
  { name: 'profile', label: 'Profile', kind: oneOf([]), wide: true },
  { name: 'engine', label: 'Engine', kind: oneOf(engines), wide: true },
  { name: 'faces', label: 'Triangles', kind: whole(), excludes: ['targetFaces', 'maxFaces'] },
  { name: 'textures', label: 'Textures', kind: oneOf(textures) },
];

/** @type {Record<string, Setting[]>} Those under "More options", by heading. */
export const settingGroups = {
  'Size and direction': [
    { name: 'unit', label: 'Source’s unit', kind: oneOf(units) },
    { name: 'height', label: 'Height', unit: 'metres', kind: positive },
    { name: 'scale', label: 'Scale', kind: factors, hint: 'One number, or one for each of X, Y and Z. A negative one mirrors.' },
    { name: 'up', label: 'Source’s up axis', kind: axis },
    { name: 'forward', label: 'Source’s front axis', kind: axis },
    { name: 'ground', label: 'Stand it on the origin', kind: yesOrNo },
  ],
  Budgets: [
    { name: 'targetFaces', label: 'Triangle target', kind: whole(), excludes: ['faces'] },
    { name: 'maxFaces', label: 'Triangle limit', kind: whole(), excludes: ['faces'] },
    { name: 'maxBytes', label: 'Largest file', unit: 'MB', kind: megabytes() },
    { name: 'maxGpuBytes', label: 'GPU memory', unit: 'MB', kind: megabytes(1e12) },
    { name: 'maxTextureSize', label: 'Largest texture', unit: 'px', kind: whole() },
    { name: 'maxVoxels', label: 'Most voxels', kind: whole() },
    { name: 'maxDrawCalls', label: 'Most draw calls', kind: whole() },
    { name: 'maxParts', label: 'Most rig parts', kind: whole() },
    { name: 'strict', label: 'Fail on too many draw calls or parts', kind: yesOrNo },
  ],
  'What to make': [
    { name: 'outputs', label: 'Files to make', kind: someOf(outputs), hint: 'Only those that you tick, or else the first three.' },
    { name: 'compress', label: 'Compression', kind: oneOf([['none', 'None'], ['meshopt', 'meshopt']]), wide: true },
    { name: 'imageFormat', label: 'Image format', kind: oneOf([['core', 'PNG and JPEG'], ['ktx2', 'KTX2']]), wide: true },
  ],
  Surfaces: [
    { name: 'effort', label: 'Effort', kind: oneOf([['fast', 'Fast'], ['normal', 'Normal'], ['high', 'High']]), hint: 'High takes longer, and looks closer.' },
    { name: 'keepHidden', label: 'Keep interiors detailed', kind: yesOrNo, excludes: ['removeHidden'] },
    { name: 'removeHidden', label: 'Remove hidden surfaces', kind: yesOrNo, excludes: ['keepHidden'] },
    { name: 'join', label: 'Join meshes', kind: yesOrNo, hint: 'For few draw calls. Joined nodes lose their names.' },
    { name: 'lockBorders', label: 'Lock open edges', kind: yesOrNo, hint: 'For tiles that must still meet.' },
  ],
  'Rules for parts': [
    { name: 'rules', label: 'Rules', kind: entries('entries'), hint: 'In a name, * is any text. A later rule wins.' },
  ],
  'Distant levels': [
    { name: 'lods', label: 'Levels of detail', kind: levels, excludes: ['autoLods'], hint: 'A triangle count for each, as in 3000, 1000.' },
    { name: 'autoLods', label: 'Pick the levels for me', kind: yesOrNo, excludes: ['lods'] },
    { name: 'lodLayout', label: 'Layout of levels', kind: oneOf([['files', 'A file for each'], ['chain', 'All in one file']]), wide: true },
  ],
  Physics: [
    { name: 'collision', label: 'Collision', kind: oneOf(shapes), wide: true },
    { name: 'maxHulls', label: 'Most hulls', kind: whole(256), wide: true },
    { name: 'concavity', label: 'Concavity', kind: decimal(0.002, 0.999), hint: 'How far a shape may stand off, as a share of the size.' },
  ],
  Animation: [
    { name: 'clips', label: 'Clip files', kind: names, hint: 'Files whose motions join the skeleton, as in anims/*.fbx, idle.fbx.' },
    { name: 'keyframeTolerance', label: 'Keyframe tolerance', unit: 'metres', kind: tolerance, hint: 'How far a point may stray.' },
    { name: 'frameRate', label: 'Frame rate', kind: decimal(0.001, 1000), hint: 'The frames a second of a .vox file’s animation.' },
  ],
  'Voxels and rigs': [
    { name: 'resolution', label: 'Voxels a side', kind: whole(), excludes: ['vpm'] },
    { name: 'vpm', label: 'Voxels a metre', kind: positive, excludes: ['resolution'] },
    { name: 'fill', label: 'Voxel fill', kind: oneOf([['solid', 'Solid'], ['surface', 'Surface']]), wide: true },
    { name: 'sourceVpm', label: 'Source’s density', kind: positive, hint: 'The voxels a metre of a voxel source. Usually 32.' },
    { name: 'fitResolution', label: 'Coarsen the voxels to fit', kind: yesOrNo },
    { name: 'rig', label: 'Keep the parts apart', kind: yesOrNo, hint: 'Each part gets a file of its own, as a rig.' },
    { name: 'blockColours', label: 'Block colours', kind: entries('entries'), hint: 'For the blocks of a Minecraft schematic.' },
  ],
  'What fails a bake': [
    { name: 'allow', label: 'Accept a loss', kind: someOf(losses), hint: 'Any other loss fails the bake.' },
    { name: 'failOn', label: 'Also fail on', kind: someOf([['warning', 'Any warning']], findings) },
  ],
};

/** @type {Setting[]} The form keeps and shows these, but only a recipe file can give them. */
export const fileSettings = [
  { name: 'parts', label: 'Rig changes', kind: entries('none'), whyNoField: 'Pivots and parents are a tree of coordinates.' },
  { name: 'variants', label: 'Variants', kind: entries('none'), whyNoField: 'Each is a program of shapes and colours.' },
];

export const allSettings = [...mainSettings, ...Object.values(settingGroups).flat(), ...fileSettings];

const folded = (/** @type {string} */ name) => name.replace(/[-_]/g, '').toLowerCase();

/** @param {string} name Spelled as in JSON or as a flag. */
export const settingNamed = name => allSettings.find(setting => folded(setting.name) === folded(name));

/**
 * Returns what a recipe gives, without the empty lists that the service writes out.
 * @param {Settings} [recipe]
 * @returns {Settings}
 */
export const givenIn = (recipe = {}) =>
  Object.fromEntries(Object.entries(recipe).filter(([, value]) => !Array.isArray(value) || value.length > 0));

/**
 * Returns base with top's settings over it, as the service lays them.
 * @param {Settings} base
 * @param {Settings} top
 * @returns {Settings}
 */
export function laidOver(base, top) {
  const kept = { ...base };
  if (base.faces && (top.targetFaces || top.maxFaces)) Object.assign(kept, { targetFaces: base.faces, maxFaces: base.faces });
  for (const [name, value] of Object.entries(top)) {
    for (const other of value ? settingNamed(name)?.excludes ?? [] : []) if (kept[other]) delete kept[other];
  }
  return { ...kept, ...top };
}

/**
 * Puts a setting's value in words.
 * @param {Setting} setting
 * @param {Settings[string]} value
 */
export const worded = ({ kind, unit }, value) => `${kind.say(value)}${unit && unit !== 'MB' ? ` ${unit.replace('metres', 'm')}` : ''}`;

/**
 * Lists settings in the form's order and words, such as "Triangles: 8,000".
 * @param {Settings} settings
 */
export const described = settings =>
  allSettings.filter(({ name }) => name in settings).map(setting => `${setting.label}: ${worded(setting, settings[setting.name])}`);

/**
 * @param {Settings} before
 * @param {Settings} after
 */
export const changedSettings = (before, after) =>
  allSettings.filter(({ name }) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));

/**
 * Returns base with the changes that made after from before.
 * @param {Settings} base
 * @param {Settings} before
 * @param {Settings} after
 */
export function withChanges(base, before, after) {
  const changed = changedSettings(before, after).map(({ name }) => name);
  const kept = Object.entries(base).filter(([name]) => !changed.includes(name));
  return laidOver(Object.fromEntries(kept), Object.fromEntries(Object.entries(after).filter(([name]) => changed.includes(name))));
}

/**
 * Lists how settings differ from earlier ones.
 * @param {Settings} before
 * @param {Settings} after
 */
export const differences = (before, after) => changedSettings(before, after)
  .map(setting => `${setting.label}: ${setting.name in after ? worded(setting, after[setting.name]) : 'cleared'}`);

/**
 * Returns settings as the query of a page's address.
 * @param {Settings} settings
 * @returns {Record<string, string>}
 */
export const settingsQuery = settings => Object.fromEntries(Object.entries(settings).map(([name, value]) =>
  [name, Array.isArray(value) && typeof value[0] === 'object' ? JSON.stringify(value) : String(value)]));

/**
 * Returns the settings in the query of a page's address, and passes over all else.
 * @param {URLSearchParams} query
 */
export const settingsIn = query => givenIn(Object.fromEntries([...query].flatMap(([name, text]) => {
  const setting = settingNamed(name);
  return setting && text ? [[setting.name, setting.kind.decode(text)]] : [];
})));

/**
 * Writes a recipe or a rule as JSON that is also YAML, which would refuse or fold these characters.
 * @param {object} settings
 */
export const recipeText = settings => JSON.stringify(settings)
  .replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, letter => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * Parts settings for an upload: the words of its query, which are checked before any byte is sent, and a file for the rest.
 * @param {Settings} settings
 */
export function forUpload(settings) {
  const isList = (/** @type {[string, unknown]} */ [name, value]) => name === 'clips' || typeof [value].flat()[0] === 'object';
  const lists = Object.entries(settings).filter(isList);
  return {
    words: settingsQuery(Object.fromEntries(Object.entries(settings).filter(entry => !isList(entry)))),
    recipe: lists.length > 0 ? new File([recipeText(Object.fromEntries(lists))], 'recipe.json') : undefined,
  };
}
