// Loads a small level, or the assets that the address names: ?asset=toadstool&asset=sentry, with server=URL or tree=URL.
// docs/loaders.md says how to run it.
import { Loader, NetworkError, TooDetailedError } from '@voxkiln/loader';
import { Builder, extensions } from '@voxkiln/loader/three';
import { Board } from './board.js';
import { level, tiles } from './level.js';

const query = new URLSearchParams(location.search);
const named = query.getAll('asset').filter(asset => asset !== '');
const layout = named.length > 0 ? tiles(named) : level();
const assets = layout.slots.map(slot => slot.asset);
const [list, status, bar, drawn, pixels, collision] = ['ol', '[role=status]', 'progress', '#drawn', '#pixels', '#collision']
  .map(selector => document.querySelector(selector));
const rows = assets.map(() => list.appendChild(document.querySelector('template').content.firstElementChild.cloneNode(true)));
const board = new Board(document.querySelector('#stage'), layout);
const builder = new Builder(board.renderer, { pixelError: pixels.valueAsNumber });
const size = bytes => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} KB` : `${+(bytes / 1e6).toFixed(2)} MB`);

board.onDraw = describeFrame;
collision.oninput = () => (board.collision = collision.checked);
pixels.oninput = () => {
  builder.pixelError = pixels.valueAsNumber;
  board.draw();
};

let loader;
try {
  loader = new Loader({ ...host(), extensions });
  await load([...assets.keys()]);
} catch (error) {
  for (const slot of assets.keys()) show(slot, { state: 'failed', headline: 'not loaded' });
  status.textContent = error.message;
  list.ariaBusy = 'false';
}

/** Returns where the assets are. A browser would take a host with no scheme for a folder beside this page, so it gets the page's. */
function host() {
  const withScheme = address => `${location.protocol}//${address}`;
  const server = query.get('server')?.trim();
  if (server === '') throw new Error('server= is empty: give an address such as http://127.0.0.1:7420, or leave it out');
  if (server) return { server: /^[./]|:\/\//.test(server) ? server : withScheme(server) };
  const tree = query.get('tree')?.trim() || 'assets';
  return { tree: /^[^/]+:\d+(\/|$)/.test(tree) ? withScheme(tree) : tree };
}

async function load(slots) {
  list.ariaBusy = 'true';
  for (const slot of slots) show(slot, { state: 'loading', headline: 'loading' });
  const placing = [];
  await loader.loadAll(slots.map(slot => ({ asset: assets[slot], count: layout.slots[slot].places.length })), {
    companions: true,
    onProgress: ({ loadedBytes, totalBytes }) => (bar.value = loadedBytes / totalBytes),
    onOutcome: (outcome, index) => placing.push(place(slots[index], outcome)),
  });
  await Promise.all(placing);
  list.ariaBusy = 'false';
}

async function place(slot, { model, error }) {
  const retry = ['Retry', () => load([slot])];
  if (error instanceof TooDetailedError) {
    return show(slot, { state: 'refused', headline: 'too detailed', detail: error.message.replace(/^too detailed[^:]*: /, ''), action: retry });
  }
  if (error?.reason === 'NEEDS_EXTENSION') {
    return show(slot, { state: 'refused', headline: 'needs an extension', detail: error.message.replace(/^[^:]*: /, ''), action: retry });
  }
  if (error) return show(slot, { state: 'failed', headline: error instanceof NetworkError ? 'network failure' : 'not available', detail: error.message, action: retry });
  try {
    const asset = await builder.build(model);
    // Disposing of the last copy, as the board does when a slot changes, also unloads the model.
    const unload = () => show(slot, { state: 'empty', headline: 'unloaded', action: ['Load', () => load([slot])] });
    const detail = `${size(model.artifact.sizeBytes)}, ${model.artifact.triangles.toLocaleString('en')} triangles`;
    show(slot, { state: 'loaded', headline: `LOD ${model.lod}`, detail, action: ['Unload', unload], asset });
  } catch (unreadable) {
    show(slot, { state: 'failed', headline: 'not readable', detail: unreadable.message });
  }
}

// Ids and messages are other people's text, so they only ever become textContent.
function show(slot, { state, headline, detail = '', action: [verb, onclick] = [], asset }) {
  const [title, strong, paragraph, , menu, button] = rows[slot].children;
  rows[slot].dataset.state = state;
  title.textContent = assets[slot];
  strong.textContent = headline;
  paragraph.textContent = detail;
  Object.assign(button, { textContent: verb, onclick, hidden: !verb });
  board.show(slot, state, asset ? assets[slot] : headline, asset);
  menu.hidden = !asset?.variants.length;
  menu.replaceChildren(new Option('No variant', ''), ...(asset?.variants ?? []).map(name => new Option(name, name)));
  menu.onchange = () => {
    for (const copy of board.copiesOf(slot)) copy.variant = menu.value || null;
    board.draw();
  };
  if (loader) status.textContent = `${size(loader.totals.bytes)} of ${size(loader.budget.totalBytes)} in use`;
}

function describeFrame() {
  const { calls, triangles } = board.renderer.info.render;
  drawn.textContent = `${triangles.toLocaleString('en')} triangles in ${calls} draw calls`;
  for (const [slot, row] of rows.entries()) {
    const counts = [];
    for (const copy of board.copiesOf(slot).filter(copy => copy.levels.length > 1)) {
      const level = copy.getCurrentLevel();
      counts[level] ??= { copies: 0, name: copy.isImpostor ? 'as an impostor' : `at level ${copy.model.lod + level}` };
      counts[level].copies++;
    }
    row.querySelector('.levels').textContent = counts.flat().map(({ copies, name }) => `${copies} ${name}`).join(', ');
  }
}
