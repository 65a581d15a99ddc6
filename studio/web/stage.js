// Shows one picture, or two in one camera, and turns drags, clicks and keys into what they mean.
import { divider } from './divider.js';
import { fill, h } from './dom.js';
import { place, turns } from './frames.js';
import { lens } from './lens.js';

/** @typedef {import('./view-types.js').Picture} Picture */
/** @typedef {import('./view-types.js').Window} Window */

/**
 * @typedef {object} Listeners
 * @property {() => void} moved The view has been zoomed, moved or resized, and must be shown again.
 * @property {(steps: number) => void} turned
 * @property {(side: number, point: {x: number, y: number}) => void} [picked] The side is 0 for the left, and the point is in metres.
 */

/** A press that moves fewer pixels is a click. */
const slip = 4;

/**
 * @param {string} dividerLabel
 * @param {HTMLElement} placeholder Shows until there is a picture.
 * @param {Listeners} on
 * @param {AbortSignal} signal
 */
export function stage(dividerLabel, placeholder, on, signal) {
  const canvases = ['before', 'after'].map(side => h('canvas', { class: `layer ${side}`, role: 'img', 'aria-label': 'No picture yet' }));
  const captions = ['before', 'after'].map(side => h('span', `caption ${side}`));
  const zoom = lens(on.moved);
  const notes = h('div', 'stage-notes');
  const label = 'Picture. Plus and minus zoom it, and the arrow keys turn or move it';
  const element = h('div', { class: 'stage', role: 'group', tabindex: 0, 'aria-label': label, 'data-layout': 'empty' });
  fill(element, placeholder, canvases, divider(element, dividerLabel), h('div', 'captions', captions), notes);
  /** @type {Window} What is in view at no zoom. */
  let home = { x: 0, y: 0, radius: 1 };

  /** @param {HTMLCanvasElement} canvas */
  const radiusOf = canvas => Math.max(1, Math.min(canvas.clientWidth, canvas.clientHeight) / 2);
  const middle = () => ({ x: home.x + zoom.at.x * home.radius, y: home.y + zoom.at.y * home.radius });

  /** @type {(canvas: HTMLCanvasElement, picture: Picture) => void} */
  function paint(canvas, { whole, close }) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const camera = { ...middle(), scale: devicePixelRatio * radiusOf(canvas) * zoom.at.zoom / home.radius };
    place(context, whole, camera);
    if (close) place(context, close, camera, true);
  }

  /**
   * Returns where the pointer is on its canvas, in the radii of what is in view.
   * @param {MouseEvent} event
   */
  function pointer({ target, clientX, clientY }) {
    const canvas = /** @type {HTMLCanvasElement} */ (target);
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return { x: (clientX - left - width / 2) / radiusOf(canvas), y: (top + height / 2 - clientY) / radiusOf(canvas) };
  }

  /** @type {(canvas: HTMLCanvasElement, side: number) => void} */
  function listen(canvas, side) {
    let grip = { x: 0, y: 0, dragged: false };
    canvas.addEventListener('pointerdown', event => {
      grip = { ...pointer(event), dragged: false };
      if (event.button === 0) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', event => {
      const { x, y } = pointer(event);
      const slips = !grip.dragged && Math.hypot(x - grip.x, y - grip.y) * radiusOf(canvas) < slip;
      if (!canvas.hasPointerCapture(event.pointerId) || slips) return;
      if (zoom.at.zoom > 1 && !event.shiftKey) {
        zoom.pan(grip.x - x, grip.y - y);
        grip = { x, y, dragged: true };
        return;
      }
      const step = element.clientWidth / turns / radiusOf(canvas);
      const steps = Math.round((x - grip.x) / step);
      grip = { x: grip.x + steps * step, y, dragged: true };
      if (steps) on.turned(steps);
    });
    canvas.addEventListener('click', event => {
      const [{ x, y }, from, radius] = [pointer(event), middle(), home.radius / zoom.at.zoom];
      if (!grip.dragged) on.picked?.(side, { x: from.x + x * radius, y: from.y + y * radius });
    });
    // The wheel scrolls the page until the picture has the focus. A pinch on a trackpad comes with Ctrl.
    canvas.addEventListener('wheel', event => {
      if (!event.ctrlKey && document.activeElement !== element) return;
      event.preventDefault();
      const { x, y } = pointer(event);
      zoom.zoom(2 ** -Math.max(-0.5, Math.min(0.5, event.deltaY / (event.ctrlKey ? 60 : 200))), x, y);
    }, { passive: false });
  }
  canvases.forEach(listen);

  /** @type {(x: number, y: number) => void} */
  const arrow = (x, y) => zoom.at.zoom > 1 ? zoom.pan(x / 4, y / 4) : on.turned(x);
  /** @type {Record<string, () => void>} */
  const keys = {
    '+': () => zoom.zoom(2),
    '=': () => zoom.zoom(2),
    '-': () => zoom.zoom(1 / 2),
    ArrowLeft: () => arrow(-1, 0),
    ArrowRight: () => arrow(1, 0),
    ArrowUp: () => arrow(0, 1),
    ArrowDown: () => arrow(0, -1),
  };
  element.addEventListener('keydown', event => {
    if (event.target !== element || !keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  const sizes = new ResizeObserver(on.moved);
  sizes.observe(element);
  signal.addEventListener('abort', () => sizes.disconnect());

  return {
    element,
    /** Lies over the foot of the picture. */
    notes,
    zoom,

    /**
     * @param {Picture[]} pictures One, or the left and the right.
     * @param {{beside?: boolean, stale?: boolean}} how Stale pictures stand in for those that were asked for.
     */
    show(pictures, { beside, stale }) {
      placeholder.remove();
      element.dataset.layout = pictures.length === 1 ? 'single' : beside ? 'beside' : 'divided';
      element.classList.toggle('stale', Boolean(stale));
      element.classList.toggle('zoomed', zoom.at.zoom > 1);
      home = holding(pictures.map(({ whole }) => whole.window));
      pictures.forEach((picture, i) => {
        const side = i + 2 - pictures.length;
        paint(canvases[side], picture);
        canvases[side].ariaLabel = `${picture.caption} view`;
        captions[side].textContent = picture.caption;
      });
    },

    /**
     * Returns what is in view, if that is too close for the frames of a turntable.
     * @returns {Window | undefined}
     */
    closeUp() {
      const [, canvas] = canvases;
      const radius = home.radius / zoom.at.zoom * Math.max(canvas.clientWidth, canvas.clientHeight) / 2 / radiusOf(canvas);
      return zoom.at.zoom > 1 && radius > 0 ? { ...middle(), radius } : undefined;
    },
  };
}

/**
 * Returns a window that holds some others.
 * @param {Window[]} windows
 */
function holding(windows) {
  /** @param {'x' | 'y'} axis */
  function span(axis) {
    const ends = windows.flatMap(window => [window[axis] - window.radius, window[axis] + window.radius]);
    return [(Math.max(...ends) + Math.min(...ends)) / 2, (Math.max(...ends) - Math.min(...ends)) / 2];
  }
  const [[x, across], [y, up]] = [span('x'), span('y')];
  return { x, y, radius: Math.max(across, up) };
}
