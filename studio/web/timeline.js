// Plays a clip, steps through it, and marks the pose that the quality gate found worst.
import { fill, h } from './dom.js';
import { icon } from './icons.js';
import { frameAt } from './scenes.js';
import { button } from './widgets.js';

/** @typedef {import('./view-types.js').Choices} Choices */
/** @typedef {import('./view-types.js').Pose} Pose */

/** @param {number} seconds */
export const duration = seconds => `${seconds.toFixed(2)}\u00a0s`;

/** @type {(a: Pose | undefined, b: Pose | undefined) => boolean} */
export const sameClip = (a, b) => a?.clip !== undefined && a.clip === b?.clip && (a.namesakes ?? 0) === (b.namesakes ?? 0);

/**
 * @param {Choices} choices
 * @param {(changes: Partial<Choices>) => void} choose
 * @param {Pose | undefined} worst
 * @param {AbortSignal} signal
 */
export function timeline(choices, choose, worst, signal) {
  /** @type {number[]} The times of the clip's frames, once they are known. */
  let times = [];
  const current = () => frameAt(times, choices.pose?.seconds ?? 0);
  /** @param {number} frame */
  function go(frame) {
    const seconds = times.at(frame % times.length) ?? choices.pose?.seconds;
    choose({ pose: { ...choices.pose, seconds }, playing: false, held: false });
  }

  let ticking = false;
  /** @param {number} start The time on the page's clock at which the clip began. */
  function tick(start) {
    ticking = choices.playing && times.length > 1 && !signal.aborted;
    if (!ticking) return;
    const last = times[times.length - 1];
    const frame = frameAt(times, (performance.now() - start) / 1000 % (last + last / (times.length - 1)));
    if (frame !== current()) choose({ pose: { ...choices.pose, seconds: times[frame] } });
    requestAnimationFrame(() => tick(start));
  }

  const play = button('', () => choose({ playing: !choices.playing, held: false }), { class: 'square' });
  const slider = h('input', { type: 'range', 'aria-label': 'Time' });
  slider.addEventListener('input', () => go(slider.valueAsNumber));
  const mark = h('span', { class: 'mark', role: 'img', 'aria-label': `The worst pose is at ${duration(worst?.seconds ?? 0)}` });
  const clock = h('span', 'clock');
  const element = h('div', { class: 'controls timeline', role: 'group', 'aria-label': 'Playback', hidden: true },
    h('div', 'actions',
      button(icon('back'), () => go(current() - 1), { class: 'quiet square', 'aria-label': 'Step back' }),
      play,
      button(icon('forward'), () => go(current() + 1), { class: 'quiet square', 'aria-label': 'Step forward' })),
    h('div', 'scrubber', slider, mark),
    clock);

  return {
    element,
    /** @param {number[]} frames The times of the chosen clip's frames, or none until they are drawn. */
    show(frames) {
      const { pose, playing, view } = choices;
      times = frames;
      element.hidden = pose?.clip === undefined || view === 'atlas';
      const label = playing ? 'Pause' : 'Play';
      if (play.ariaLabel !== label) fill(play, icon(playing ? 'pause' : 'play'));
      play.ariaLabel = label;
      const marked = sameClip(worst, pose) ? times.indexOf(worst?.seconds ?? 0) : -1;
      const atWorst = marked === current();
      slider.max = String(Math.max(1, times.length - 1));
      slider.valueAsNumber = current();
      slider.ariaValueText = `${duration(pose?.seconds ?? 0)}${atWorst ? ', the worst pose' : ''}`;
      mark.hidden = marked < 0;
      mark.style.setProperty('--at', String(marked / Number(slider.max)));
      clock.textContent = duration(pose?.seconds ?? 0);
      clock.classList.toggle('worst', atWorst);
      if (ticking || !playing) return;
      ticking = true;
      const start = performance.now() - 1000 * (pose?.seconds ?? 0);
      requestAnimationFrame(() => tick(start));
    },
  };
}
