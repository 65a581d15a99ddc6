// Compares two revisions of an asset.
import { darkroom } from './darkroom.js';
import { h } from './dom.js';
import { frameOf } from './frames.js';
import { stage } from './stage.js';
import { mainView } from './subjects.js';
import { thumbnail } from './thumbnail.js';
import { turning } from './turning.js';
import { waitingNote } from './waiting.js';

/** @typedef {import('./types.js').Manifest} Manifest */

/**
 * Shows two kept revisions either side of a divider, in one camera: one that is larger, or has moved, looks it.
 * @param {Manifest} left
 * @param {Manifest} right
 * @param {AbortSignal} signal Ends the drawing.
 */
export function compareRevisions(left, right, signal) {
  let turn = 0;
  const sides = [left, right].map(manifest => ({ manifest, view: mainView(manifest), room: darkroom(manifest, signal, show) }));
  const turner = turning(to => {
    turn = to;
    show();
  }, signal);
  const label = `Share that shows revision ${left.revision}`;
  const screen = stage(label, thumbnail(right, signal), { moved: show, turned: turner.by }, signal);
  const note = waitingNote(() => sides.forEach(({ room }) => room.retry()));
  screen.notes.append(note.progress);
  const element = h('section', { class: 'viewer', 'aria-label': `Revisions ${left.revision} and ${right.revision}` },
    screen.element, note.failure, h('div', 'controls', turner.element, screen.zoom.element));

  function show() {
    const closeUp = { turn, window: { x: 0, y: 0, radius: 1 } };
    const pictures = sides.flatMap(({ manifest, view, room }) => {
      const whole = frameOf(room.find({}, view), turn);
      return whole ? [{ whole, close: frameOf(room.find(closeUp, view), 0), caption: `Revision ${manifest.revision}` }] : [];
    });
    if (pictures.length === 2) screen.show(screen.closeUp() ? pictures : pictures.map(({ whole, caption }) => ({ whole, caption })), {});
    const window = pictures.length === 2 && !turner.spins() && screen.closeUp();
    for (const { view, room } of sides) room.wish([{}, ...window ? [{ turn, window }] : []].map(shot => ({ shot, views: [view] })));
    const waits = sides.flatMap(({ room }) => room.waiting() ?? []);
    note.show(waits.find(({ error }) => error) ?? waits[0]);
    element.ariaBusy = String(waits.some(({ error }) => !error));
  }
  show();
  return element;
}
