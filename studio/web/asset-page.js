// One asset: how it looks, what it costs, what was changed, and its files.
import { ApiError, assetPath, get } from './api.js';
import { assetNews, removedPage } from './asset-news.js';
import { cost, meters } from './budget.js';
import { fill, h, href } from './dom.js';
import { download, downloadName, filesPanel } from './files.js';
import { findingNotices } from './findings.js';
import { bytes, count, metres, percent } from './format.js';
import { icon } from './icons.js';
import { addToLoadout } from './loadout.js';
import { assetControls } from './manage.js';
import { partList } from './part-list.js';
import { recipePanel } from './recipe-panel.js';
import { revisionsPanel } from './revisions.js';
import { rigPanel } from './rig.js';
import { may } from './session.js';
import { engines } from './settings.js';
import { numberedParts } from './subjects.js';
import { viewer } from './viewer.js';
import { button, heading, notice, panel, toast } from './widgets.js';

/** @typedef {import('./types.js').Manifest} Manifest */

/** @param {import('./types.js').Visit} visit */
export async function assetPage(visit) {
  const { query, service, signal } = visit;
  const id = query.get('id') ?? '';
  const stored = await get(assetPath(id, 'manifest'), { signal }).catch(error => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  if (!stored) return removedPage(id, visit);
  /** @type {Manifest} It is served as it was stored, and early ones lack these lists. */
  const manifest = { meshParts: [], sizeMetres: [], ...stored };
  const { asset, revision, recipe, source, tags, artifacts: [first] } = manifest;
  const engine = engines.find(([name]) => name === recipe.engine)?.[1];
  const facts = [`Revision ${revision}`, `${recipe.profile} profile`, engine && `for ${engine}`, `from ${source.name}`];
  const size = h('div', '', sizeFacts(manifest.sizeMetres) || h('p', 'aside', 'It is measured when the first picture is drawn.'));
  const picture = viewer(manifest, {
    picked: part => parts?.choose(part),
    measured: drawn => fill(size, sizeFacts(manifest.sizeMetres) || sizeFacts(drawn)),
  }, signal);
  const parts = numberedParts(manifest).length > 0 ? partList(manifest, visit, picture.highlight) : undefined;
  return h('div', 'page',
    heading(asset,
      [facts.filter(Boolean).join(' · '), ...tags.map(tag => h('a', { class: 'badge plain', href: href('', { tag }) }, tag))],
      may(service, 'write') && h('a', { class: 'button', href: href('rebake', { asset }) }, icon('sliders'), 'Change settings'),
      ...assetControls(manifest, visit),
      button([icon('plus'), 'Add to loadout'], () => toast(`The loadout now has ${count(addToLoadout(asset))} of this asset.`)),
      h('a', { class: 'button', href: href('reexport', { asset }) }, icon('redo'), 'Re-export'),
      first && button([icon('download'), 'Download'], () => download(manifest, first),
        { class: 'primary', title: downloadName(asset, first.name) })),
    assetNews(manifest, visit),
    manifest.unbaked && notice('warn', h('strong', '', 'This asset is not baked'),
      'It was imported as it was. Re-export it to bring it within its budget.'),
    h('div', 'split', picture.element, h('div', 'stack', parts?.element, panel('Budget', meters(manifest)))),
    h('div', 'figure-panels',
      panel('Size', size),
      !manifest.unbaked && comparison(manifest),
      manifest.quality && likeness(manifest.quality)),
    panel('Findings', h('div', 'findings', findingNotices(manifest.findings))),
    manifest.parts.length > 0 && rigPanel(manifest, signal),
    recipePanel(manifest, may(service, 'write')),
    h('div', 'halves', filesPanel(manifest), revisionsPanel(manifest, visit)));
}

/** @param {number[]} size Along X, Y and Z. */
const sizeFacts = size => size.length > 0 && facts(['Width', 'Height', 'Depth'].map((label, axis) => [label, metres(size[axis])]));

/** @param {Manifest} manifest */
function comparison(manifest) {
  const { source } = manifest;
  const result = cost(manifest);
  /** @type {[string, number | undefined, number | undefined, (n: number) => string][]} */
  const rows = [
    ['File', source.sizeBytes, result.sizeBytes, bytes],
    ['Triangles', source.triangles, result.triangles, count],
    ['Voxels', source.voxels, manifest.artifacts.find(({ kind }) => kind === 'voxels')?.voxels, count],
    ['GPU memory', source.gpuBytes, result.gpuBytes, bytes],
    ['Draw calls', source.drawCalls, result.drawCalls, count],
  ];
  return panel('Before and after', facts(rows.flatMap(([label, before, after, write]) =>
    before && after ? [[label, h('span', '', h('span', 'aside', `${write(before)} → `), write(after))]] : [])));
}

/** @param {import('./types.js').Quality} quality */
const likeness = quality => panel('Likeness to the source', facts(quality.piecesBroken !== undefined ? [
  ['Cavities opened or filled', count((quality.cavitiesOpened ?? 0) + (quality.cavitiesFilled ?? 0))],
  ['Pieces broken off', count(quality.piecesBroken)],
  ['Outline out of place', percent(quality.outlinePercent)],
  ['Colour error, of 255', quality.colourError.toFixed(1)],
] : [
  ['Match when lit', `${quality.litDb.toFixed(1)} dB`],
  ['Surface moved, of its size', percent(quality.meanGapPercent)],
  ['Outline changed', percent(quality.outlinePercent)],
  ['New holes', percent(quality.holePercent)],
]), quality.piecesBroken === undefined && h('p', 'aside', 'A higher match is closer, and 40 dB is very close.'));

/** @param {(string | Node)[][]} pairs */
const facts = pairs => h('dl', 'facts', pairs.flatMap(([term, value]) => [h('dt', '', term), h('dd', '', value)]));
