// An asset's picture.
import { imageUrl } from './api.js';
import { fill, h } from './dom.js';
import { icon } from './icons.js';

/**
 * Shows the asset's preview, or a cube if it has none or that cannot be fetched.
 * @param {import('./types.js').Manifest | undefined} manifest
 * @param {AbortSignal} signal
 */
export function thumbnail(manifest, signal) {
  const element = h('div', 'thumbnail');
  const blank = () => fill(element, icon('cube'));
  const preview = manifest?.artifacts.find(artifact => artifact.kind === 'preview');
  if (preview) imageUrl(preview.sha256, signal).then(src => fill(element, h('img', { src, alt: '' })), blank);
  else blank();
  return element;
}
