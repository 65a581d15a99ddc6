// Says that a picture is being drawn, or why it was not.
import { fill, h } from './dom.js';
import { bar, button, notice } from './widgets.js';
import { activity, complaint } from './words.js';

/** @param {() => void} retry */
export function waitingNote(retry) {
  const progress = h('div', { class: 'drawing', hidden: true });
  const failure = h('div', { class: 'controls undrawn', hidden: true });
  /** @type {unknown} */
  let told;
  return {
    progress,
    failure,
    /** @param {import('./view-types.js').Wait | undefined} wait */
    show(wait) {
      const { job, error } = wait ?? {};
      progress.hidden = !wait || Boolean(error);
      failure.hidden = !error;
      if (wait) fill(progress, job?.queuePosition && job.queuePosition > 1 ? activity(job) : 'Drawing', bar(job?.progress ?? 0, 'Drawing'));
      if (error && error !== told) {
        fill(failure, notice('warn', h('strong', '', 'This view could not be drawn'), complaint(error)), button('Try again', retry));
      }
      told = error;
    },
  };
}
