// How much of a picture is in view, and the buttons that change it.
import { h } from './dom.js';
import { icon } from './icons.js';
import { button } from './widgets.js';

const mostZoom = 16;

/**
 * Places are measured from the middle of the whole picture, in its radii, with y upwards.
 * @param {() => void} changed
 */
export function lens(changed) {
  const at = { zoom: 1, x: 0, y: 0 };
  const reset = () => zoom(1 / mostZoom);
  const figure = button('1×', reset, { class: 'quiet', title: 'Show all of it', 'aria-label': '1×: show all of it' });

  /** @type {(x: number, y: number) => void} Moves the view by some of its own radii. */
  function pan(x, y) {
    const reach = 1 - 1 / at.zoom;
    const within = (/** @type {number} */ offset) => Math.max(-reach, Math.min(reach, offset));
    at.x = within(at.x + x / at.zoom);
    at.y = within(at.y + y / at.zoom);
    figure.textContent = `${Number(at.zoom.toFixed(1))}×`;
    figure.ariaLabel = `${figure.textContent}: show all of it`;
    changed();
  }

  /** @type {(factor: number, x?: number, y?: number) => void} Keeps a point of the view in its place. */
  function zoom(factor, x = 0, y = 0) {
    const before = at.zoom;
    at.zoom = Math.max(1, Math.min(mostZoom, before * factor));
    pan(x * (at.zoom / before - 1), y * (at.zoom / before - 1));
  }

  const element = h('div', 'lens',
    button(icon('minus'), () => zoom(1 / 2), { class: 'quiet square', 'aria-label': 'Zoom out' }),
    figure,
    button(icon('plus'), () => zoom(2), { class: 'quiet square', 'aria-label': 'Zoom in' }));
  return { element, at, pan, zoom, reset };
}
