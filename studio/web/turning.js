// The controls that turn a model.
import { fill, h } from './dom.js';
import { turns } from './frames.js';
import { icon } from './icons.js';
import { button } from './widgets.js';

const secondsATurn = 3;

/**
 * @param {(turn: number) => void} turned
 * @param {AbortSignal} signal
 */
export function turning(turned, signal) {
  const slider = h('input', { type: 'range', max: turns - 1, value: 0, 'aria-label': 'Turn', 'aria-valuetext': '0 degrees' });
  /** @param {number} steps */
  function turn(steps) {
    slider.valueAsNumber = ((slider.valueAsNumber + steps) % turns + turns) % turns;
    slider.ariaValueText = `${Math.round(360 * slider.valueAsNumber / turns)} degrees`;
    turned(slider.valueAsNumber);
  }

  /** @type {ReturnType<typeof setInterval> | undefined} */
  let timer;
  const toggle = button('', () => spin(!timer), { class: 'quiet square' });
  /** @param {boolean} on */
  function spin(on) {
    clearInterval(timer);
    timer = on ? setInterval(() => turn(1), 1000 * secondsATurn / turns) : undefined;
    fill(toggle, icon(on ? 'pause' : 'redo'));
    toggle.ariaLabel = toggle.title = on ? 'Stop turning' : 'Keep turning';
  }
  /** @param {number} steps */
  function by(steps) {
    spin(false);
    turn(steps);
  }
  signal.addEventListener('abort', () => spin(false));
  slider.addEventListener('input', () => by(0));
  spin(false);
  return { element: h('div', 'turning', toggle, slider), by, stop: () => spin(false), spins: () => timer !== undefined };
}
