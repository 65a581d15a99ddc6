// Runs in the page, so it uses nothing from outside its one function.

/**
 * Finds the pixels of each plain colour in the two halves of a screenshot.
 * @param {string} png In base 64.
 * @returns {Promise<Record<'left' | 'right', Record<string, {pixels: number, x: number, y: number}>>>} With the middle of each.
 */
export async function colourPatches(png) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), letter => letter.charCodeAt(0))]));
  const { width, height } = bitmap;
  const context = new OffscreenCanvas(width, height).getContext('2d');
  context.drawImage(bitmap, 0, 0);
  const { data } = context.getImageData(0, 0, width, height);
  const tests = {
    red: (r, g, b) => r > 3 * Math.max(g, b),
    green: (r, g, b) => g > 3 * Math.max(r, b),
    blue: (r, g, b) => b > 3 * Math.max(r, g),
    orange: (r, g, b) => r > g + 30 && g > b + 15 && r < 3 * g,
    white: (r, g, b) => Math.min(r, g, b) === 255,
    dark: (r, g, b) => Math.max(r, g, b) < 130,
  };
  const half = from => Object.fromEntries(Object.entries(tests).map(([name, fits]) => {
    const patch = { pixels: 0, x: 0, y: 0 };
    for (let y = 0; y < height; y++) {
      for (let x = from, at = 4 * (y * width + x); x < from + (width >> 1); x++, at += 4) {
        if (!fits(data[at], data[at + 1], data[at + 2])) continue;
        patch.pixels++;
        patch.x += (x - from - patch.x) / patch.pixels;
        patch.y += (y - patch.y) / patch.pixels;
      }
    }
    return [name, patch];
  }));
  return { left: half(0), right: half(width >> 1) };
}
