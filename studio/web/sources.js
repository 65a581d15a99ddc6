// Sorts dropped files into sources: each a model with the side files that it names.

/** @typedef {import('./zip.js').Entry} Entry */
/** @typedef {{id: string, entries: Entry[]}} Source The model is the first entry. */
/** @typedef {import('./types.js').SourceFormat} Format */

const ending = (/** @type {string} */ path) => /\.[^./]*$/.exec(path)?.[0].toLowerCase() ?? '';
const stem = (/** @type {string} */ path) => path.slice(0, path.length - ending(path).length);
const folder = (/** @type {string} */ path) => path.slice(0, path.lastIndexOf('/') + 1);
const foldersOf = (/** @type {string} */ path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
const isHidden = (/** @type {string} */ path) => /(^|\/)(\.|__MACOSX)/.test(path);
const folded = (/** @type {string} */ text) => text.normalize().toLowerCase();

/**
 * Lists what was dropped, with all that is in its folders.
 * @param {DataTransfer} transfer
 * @returns {Promise<Entry[]>}
 */
export async function dropped(transfer) {
  const items = [...transfer.items].filter(item => item.kind === 'file').map(item => {
    const entry = item.webkitGetAsEntry(), file = item.getAsFile();
    return entry ? walk(entry) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(items)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Entry[]>}
 */
async function walk(entry) {
  const path = entry.fullPath.slice(1);
  if (isHidden(path)) return [];
  if (entry.isFile) return [{ path, file: await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject)) }];
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found.flat();
    found.push(...await Promise.all(some.map(walk)));
  }
}

/**
 * Returns the sources, and the files that belong to none.
 * @param {Entry[]} entries
 * @param {Format[]} formats In order of preference, for one model in several.
 * @param {boolean} rigs Makes one source of the voxel files in each folder.
 */
export async function group(entries, formats, rigs) {
  const shown = entries.filter(({ path }) => !isHidden(path)).sort((a, b) => a.path < b.path ? -1 : 1);
  const rank = (/** @type {Entry} */ entry) => formats.findIndex(format => format.ending === ending(entry.path));
  const others = shown.filter(entry => rank(entry) < 0);
  const inhabited = new Set(shown.filter(entry => rank(entry) >= 0).map(({ path }) => folder(path)));
  // A file in or under another model's folder is that model's, unless this one is in there too.
  const isAnothers = (/** @type {Entry} */ { path }, /** @type {Entry} */ model) => !path.startsWith(folder(model.path))
    && foldersOf(path).some(home => inhabited.has(home) && !model.path.startsWith(home));
  /** @type {Map<string, Source>} */
  const sources = new Map();
  for (const model of shown.filter(entry => rank(entry) >= 0).sort((a, b) => rank(a) - rank(b))) {
    const format = formats[rank(model)];
    const isPart = rigs && format.voxels;
    const key = isPart ? `${folder(model.path)}/` : stem(model.path);
    const source = sources.get(key);
    const id = (isPart && folder(model.path).slice(0, -1)) || stem(model.path);
    if (!source) sources.set(key, { id, entries: [model, ...await sideFiles(model, format, others.filter(entry => !isAnothers(entry, model)))] });
    else if (isPart) source.entries.push(model);
  }
  const all = [...sources.values()];
  const homes = all.map(source => folder(source.entries[0].path));
  for (const [i, home] of homes.entries()) {
    const alone = !homes.some((other, k) => k !== i && other.startsWith(home));
    if (home && alone && !sources.has(home.slice(0, -1))) all[i].id = home.slice(0, -1);
  }
  const used = new Set(all.flatMap(source => source.entries));
  return { sources: all, unused: shown.filter(entry => !used.has(entry)) };
}

/**
 * Finds the files whose names a model or its material libraries mention. The service works out which is which.
 * @param {Entry} model
 * @param {Format} format
 * @param {Entry[]} others
 */
async function sideFiles(model, format, others) {
  if (others.length === 0) return [];
  const nearness = (/** @type {Entry} */ { path }) => foldersOf(path).filter(home => model.path.startsWith(home)).length;
  /** @type {Map<string, number>} Of the files with one name, only the nearest can be meant. */
  const nearest = new Map();
  for (const entry of others) nearest.set(folded(entry.file.name), Math.max(nearness(entry), nearest.get(folded(entry.file.name)) ?? 0));
  const candidates = others.filter(entry => nearness(entry) === nearest.get(folded(entry.file.name)));
  let text = await wording(model.file, format);
  const isNamed = (/** @type {Entry} */ { file }) => text.includes(folded(file.name));
  if (format.libraryEnding) {
    text += folded(`\n${stem(model.file.name)}${format.libraryEnding}\n`);
    const libraries = candidates.filter(entry => ending(entry.path) === format.libraryEnding && isNamed(entry));
    for (const library of libraries) text += await wording(library.file, format);
  }
  return candidates.filter(isNamed);
}

/**
 * Returns the part of a file that may name other files, with its escapes undone.
 * @param {File} file
 * @param {Format} format
 */
async function wording(file, { referenceBytes }) {
  let part = file.slice(0, referenceBytes);
  // Only the first chunk of a GLB is text, and the rest may be far larger.
  if (file.size > 20 && await file.slice(0, 4).text() === 'glTF') {
    const jsonLength = new DataView(await file.slice(12, 16).arrayBuffer()).getUint32(0, true);
    part = file.slice(20, 20 + Math.min(jsonLength, referenceBytes));
  }
  const text = (await part.text()).replaceAll('\0', '')
    .replace(/\\u([\da-f]{4})/gi, (_, code) => String.fromCharCode(parseInt(code, 16)));
  const escaped = text.includes('%') ? new URLSearchParams(`=${text.replace(/[&+]/g, encodeURIComponent)}`).get('') : '';
  return folded(`${text}\n${escaped}`);
}
