// Runs in the page, so it uses nothing from outside its one function.

/**
 * Measures screenshots of one size, given in base64. It returns the share of the first that is strongly red,
 * and how many of its pixels the last has in another colour.
 * @param {string[]} pictures
 */
export async function measure(pictures) {
  const decoded = await Promise.all(pictures.map(async png => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), c => c.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, image.width, image.height).data;
  }));
  const [first, last] = [decoded[0], decoded.at(-1)];
  let red = 0;
  let changed = 0;
  for (let at = 0; at < first.length; at += 4) {
    red += first[at] > 100 && first[at] > 2 * first[at + 1] && first[at] > 2 * first[at + 2];
    changed += [at, at + 1, at + 2].some(i => Math.abs(first[i] - last[i]) > 32);
  }
  return { redShare: 4 * red / first.length, changed };
}
