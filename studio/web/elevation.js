// Draws voxels from the front and from the side, a pixel to a voxel.
import { h } from './dom.js';

/** @param {import('./vox.js').Model[]} models */
export function elevations(models) {
  const low = [0, 1, 2].map(axis => Math.min(...models.map(model => model.low[axis])));
  const [across, deep, height] = low.map((least, axis) => Math.max(...models.map(model => model.low[axis] + model.size[axis])) - least);
  const gap = Math.ceil(Math.max(across, deep) / 6);
  const width = across + gap + deep;
  const image = new ImageData(width, height);
  const depths = new Float32Array(width * height).fill(Infinity);

  for (const { low: corner, cells, palette } of models) {
    /** @type {(pixel: number, depth: number, colour: number) => void} */
    const plot = (pixel, depth, colour) => {
      if (depth > depths[pixel]) return;
      depths[pixel] = depth;
      image.data.set(palette.subarray(4 * colour - 4, 4 * colour), 4 * pixel);
    };
    const [dx, dy, dz] = corner.map((value, axis) => value - low[axis]);
    for (let i = 0; i < cells.length; i += 4) {
      const x = cells[i] + dx, y = cells[i + 1] + dy, row = width * (height - 1 - cells[i + 2] - dz);
      plot(row + x, y, cells[i + 3]);
      plot(row + across + gap + y, across - x, cells[i + 3]);
    }
  }

  // The light comes from the upper left: a voxel that stands out from its neighbours there is brighter.
  for (const [pixel, depth] of depths.entries()) {
    if (depth === Infinity) continue;
    const relief = (/** @type {number} */ other) => Math.max(-2, Math.min(1, (depths[other] ?? Infinity) - depth));
    const light = 1 + 0.07 * relief(pixel - 1) + 0.11 * relief(pixel - width);
    for (let channel = 0; channel < 3; channel++) image.data[4 * pixel + channel] *= light;
  }
  const canvas = h('canvas', { width, height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}
