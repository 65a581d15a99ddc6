// Cuts frames out of strips, and lays one over another.

/** @typedef {import('./view-types.js').Frame} Frame */

/** The sides from which a model is drawn, which is also the number of frames in a row of a strip. */
export const turns = 16;
const highlight = '#ff7a26';

/**
 * @param {import('./view-types.js').Strip | undefined} strip
 * @param {number} number
 * @returns {Frame | undefined}
 */
export const frameOf = (strip, number) => strip && {
  image: strip.bitmap,
  left: number % turns * strip.side,
  top: Math.floor(number / turns) * strip.side,
  side: strip.side,
  window: strip.windows[number],
};

/**
 * Draws a frame where it belongs on a canvas, whose middle shows the point (x, y).
 * @param {CanvasDrawImage & CanvasRect & {canvas: {width: number, height: number}}} context
 * @param {Frame} frame
 * @param {{x: number, y: number, scale: number}} camera The scale is in pixels a metre.
 * @param {boolean} [replacing]
 */
export function place(context, { image, left, top, side, window }, { x, y, scale }, replacing) {
  const size = 2 * window.radius * scale;
  const across = (context.canvas.width - size) / 2 + (window.x - x) * scale;
  const down = (context.canvas.height - size) / 2 - (window.y - y) * scale;
  if (replacing) context.clearRect(Math.ceil(across), Math.ceil(down), Math.floor(size) - 1, Math.floor(size) - 1);
  context.drawImage(image, left, top, side, side, across, down, size, size);
}

/**
 * Returns an empty frame that has the size of another, and the means to draw on it.
 * @param {Frame} like
 * @param {Frame} [holding] A frame that it must have room for too.
 */
function blank({ side, window }, holding) {
  const image = new OffscreenCanvas(side, side);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (image.getContext('2d', { willReadFrequently: true }));
  const room = { ...window, radius: Math.max(window.radius, holding?.window.radius ?? 0) };
  /** @type {(frame: Frame, alpha?: number, operation?: GlobalCompositeOperation) => void} */
  const draw = (frame, alpha = 1, operation = 'source-over') => {
    Object.assign(context, { globalAlpha: alpha, globalCompositeOperation: operation });
    place(context, frame, { ...room, scale: side / 2 / room.radius });
  };
  return { frame: { image, left: 0, top: 0, side, window: room }, context, draw };
}

/**
 * @param {Frame} below
 * @param {Frame} above
 * @param {number} alpha Of the frame above.
 * @param {number} [fade] The alpha of the one below.
 */
export function overlaid(below, above, alpha, fade = 1) {
  const { frame, draw } = blank(below, above);
  draw(below, fade);
  draw(above, alpha);
  return frame;
}

/**
 * @param {Frame} plain
 * @param {number} strength From 0 to 1.
 */
export function tinted(plain, strength) {
  const { frame, context, draw } = blank(plain);
  draw(plain);
  Object.assign(context, { globalAlpha: strength, globalCompositeOperation: 'source-atop', fillStyle: highlight });
  context.fillRect(0, 0, frame.side, frame.side);
  return frame;
}

/** @param {Frame} numbers A frame of a view of parts. */
function pixelsOf(numbers) {
  const { context, draw } = blank(numbers);
  draw(numbers);
  return context.getImageData(0, 0, numbers.side, numbers.side);
}

/** @type {(data: Uint8ClampedArray, at: number) => number} */
const partIn = (data, at) => 256 * data[at] + data[at + 1] - 1;

/**
 * Returns the index of the part at a point, if there is one.
 * @param {Frame} numbers
 * @param {{x: number, y: number}} point In metres.
 */
export function partAt(numbers, { x, y }) {
  const { side, window } = numbers;
  const [across, down] = [x - window.x, window.y - y].map(offset => Math.floor(side * (1 + offset / window.radius) / 2));
  if (Math.min(across, down) < 0 || Math.max(across, down) >= side) return undefined;
  const part = partIn(pixelsOf(numbers).data, 4 * (down * side + across));
  return part < 0 ? undefined : part;
}

/**
 * Returns what a frame shows of one part, or nothing if it shows next to none.
 * @param {Frame} whole
 * @param {Frame} numbers
 * @param {number} part
 */
export function only(whole, numbers, part) {
  const fewestPixels = 12;
  const pixels = pixelsOf(numbers);
  let shown = 0;
  for (let at = 0; at < pixels.data.length; at += 4) {
    if (partIn(pixels.data, at) === part) shown++;
    else pixels.data[at + 3] = 0;
  }
  if (shown < fewestPixels) return undefined;
  const { frame, context, draw } = blank(numbers);
  context.putImageData(pixels, 0, 0);
  draw(whole, 1, 'source-in');
  return frame;
}
