// Compares the source with the result, in frames that a worker has rendered.
import { assetPath, imageUrl, post } from './api.js';
import { fill, h } from './dom.js';
import { percent } from './format.js';
import { icon } from './icons.js';
import { follow } from './live.js';
import { thumbnail } from './thumbnail.js';
import { bar, button, notice } from './widgets.js';
import { activity, complaint, explanation } from './words.js';

/** @typedef {import('./types.js').View & {url: string}} Strip */

/** @type {Record<string, string>} */
const labels = { source: 'Source', result: 'Result', wireframe: 'Wireframe', voxels: 'Voxels', error: 'Error' };
const secondsATurn = 3;

/**
 * Shows the asset's preview until its frames are ready.
 * @param {import('./types.js').Manifest} manifest
 * @param {AbortSignal} signal
 */
export function turntable(manifest, signal) {
  const status = h('div', 'controls waiting');
  const element = h('section', { class: 'turntable', 'aria-label': 'Turntable' }, h('div', 'stage', thumbnail(manifest, signal)), status);
  /** @param {import('./types.js').Job} job */
  const report = job => fill(status, job.state === 'queued' ? `Turntable: ${activity(job).toLowerCase()}` : 'Rendering the turntable', bar(job.progress, 'Rendering'));
  async function render() {
    fill(status, 'Fetching the turntable');
    try {
      const { job } = await post(assetPath(manifest.asset, 'views'), { signal });
      const { views, failure } = await follow(job, report, signal);
      if (failure) throw new Error(explanation(failure));
      const strips = await Promise.all(views.map(async view => ({ ...view, url: await imageUrl(view.sha256, signal) })));
      fill(element, viewer(strips, signal));
    } catch (error) {
      fill(status, notice('warn', h('strong', '', 'The turntable could not be rendered'), complaint(error)), button('Try again', render));
    }
  }
  render();
  return element;
}

/**
 * @param {Strip[]} strips
 * @param {AbortSignal} signal
 */
function viewer(strips, signal) {
  const source = strips.find(({ name }) => name === 'source');
  const results = strips.filter(strip => strip !== source);
  const comparing = source && results.length > 0;
  const [{ frames }] = strips;

  const [before, after] = ['before', 'after'].map(side => h('div', { class: `layer ${side}`, role: 'img' }, h('div')));
  /** @type {(layer: HTMLElement, strip: Strip) => void} */
  const paint = (layer, { name, url }) => {
    layer.style.setProperty('--strip', `url("${url}")`);
    layer.ariaLabel = `${labels[name] ?? name} view`;
  };
  const caption = h('span', 'caption after');
  const legend = h('div', 'legend');
  const divider = h('input', { type: 'range', class: 'divider', 'aria-label': 'Share that shows the source', value: comparing ? 50 : 0 });
  const stage = h('div', 'stage', after, comparing && [before, h('div', 'seam'), h('span', 'caption before', 'Source'), divider], caption, legend);
  const divide = () => stage.style.setProperty('--split', `${divider.value}%`);
  divider.addEventListener('input', divide);
  divide();
  if (source) paint(before, source);

  /** @param {Strip} strip */
  function choose(strip) {
    paint(after, strip);
    caption.textContent = labels[strip.name] ?? strip.name;
    fill(legend, strip.name === 'error' && ['Exact', h('span', 'ramp'), `Off by ${percent(strip.scalePercent ?? 0)} of its size`]);
  }
  choose(results[0] ?? strips[0]);
  const views = comparing && h('div', { class: 'segments', role: 'radiogroup', 'aria-label': 'View' }, results.map((strip, i) =>
    h('label', {}, h('input', { type: 'radio', name: 'view', checked: i === 0, change: () => choose(strip) }), labels[strip.name] ?? strip.name)));

  return [stage, h('div', 'controls', views, turning(stage, frames, signal))];
}

/**
 * Turns the stage by a drag, a slider or a timer, and returns the controls.
 * @param {HTMLElement} stage
 * @param {number} frames
 * @param {AbortSignal} signal
 */
function turning(stage, frames, signal) {
  const slider = h('input', { type: 'range', max: frames - 1, value: 0, 'aria-label': 'Turn' });
  /** @param {number} frame */
  function turn(frame) {
    slider.valueAsNumber = ((frame % frames) + frames) % frames;
    slider.ariaValueText = `${Math.round(360 * slider.valueAsNumber / frames)} degrees`;
    stage.style.setProperty('--frame', slider.value);
  }

  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;
  const play = button('', () => spin(!timer), { class: 'quiet square' });
  /** @param {boolean} on */
  function spin(on) {
    clearInterval(timer);
    timer = on ? setInterval(() => turn(slider.valueAsNumber + 1), 1000 * secondsATurn / frames) : undefined;
    fill(play, icon(on ? 'pause' : 'play'));
    play.ariaLabel = on ? 'Stop turning' : 'Keep turning';
  }
  signal.addEventListener('abort', () => spin(false));
  slider.addEventListener('input', () => {
    spin(false);
    turn(slider.valueAsNumber);
  });

  let grip = { x: 0, frame: 0 };
  stage.addEventListener('pointerdown', event => {
    if (event.target instanceof HTMLInputElement) return;
    spin(false);
    grip = { x: event.clientX, frame: slider.valueAsNumber };
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener('pointermove', event => {
    if (stage.hasPointerCapture(event.pointerId)) turn(grip.frame + Math.round(frames * (event.clientX - grip.x) / stage.clientWidth));
  });
  spin(false);
  turn(0);
  return h('div', 'turning', play, slider);
}
