// Where files and folders are dropped or chosen.
import { h } from './dom.js';
import { icon } from './icons.js';
import { dropped } from './sources.js';
import { button } from './widgets.js';

/** @typedef {import('./zip.js').Entry} Entry */

/**
 * @param {import('./types.js').SourceFormat[]} formats
 * @param {(entries: Entry[] | Promise<Entry[]>) => unknown} take
 */
export function dropZone(formats, take) {
  /** @type {(label: string, attributes: import('./dom.js').Attributes) => HTMLElement[]} */
  const picker = (label, attributes) => {
    const input = h('input', { type: 'file', hidden: true, ...attributes });
    input.addEventListener('change', () => {
      take([...input.files ?? []].map(file => ({ path: file.webkitRelativePath || file.name, file })));
      input.value = '';
    });
    return [input, button(label, () => input.click())];
  };
  const names = formats.map(({ name }) => name);
  const zone = h('div', 'drop', icon('upload'),
    h('strong', '', 'Drop models or folders here'),
    h('p', '', `${names.slice(0, -1).join(', ')} or ${names.at(-1)}, with their textures.`),
    h('div', 'actions', picker('Choose files', { multiple: true }), picker('Choose a folder', { webkitdirectory: true })));
  zone.addEventListener('dragover', () => zone.classList.add('over'));
  zone.addEventListener('dragleave', () => zone.classList.remove('over'));
  zone.addEventListener('drop', event => {
    zone.classList.remove('over');
    if (event.dataTransfer) take(dropped(event.dataTransfer));
  });
  return zone;
}
