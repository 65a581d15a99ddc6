// The line between two pictures.
import { h } from './dom.js';

/**
 * The line follows a drag anywhere along it. Its handle is a slider, so the arrow keys move it too.
 * @param {HTMLElement} stage Gets the line's place as --split.
 * @param {string} label
 */
export function divider(stage, label) {
  const slider = h('input', { type: 'range', class: 'divider', 'aria-label': label, value: 50 });
  const line = h('div', 'seam');
  const divide = () => stage.style.setProperty('--split', `${slider.value}%`);
  slider.addEventListener('input', divide);
  line.addEventListener('pointerdown', event => line.setPointerCapture(event.pointerId));
  line.addEventListener('pointermove', event => {
    if (!line.hasPointerCapture(event.pointerId)) return;
    const { left, width } = stage.getBoundingClientRect();
    slider.valueAsNumber = Math.round(100 * (event.clientX - left) / width);
    divide();
  });
  divide();
  return [line, slider];
}
