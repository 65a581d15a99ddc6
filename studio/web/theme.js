// Light and dark. The system's choice holds until the user makes another.
import { icon } from './icons.js';
import { button } from './widgets.js';

const key = 'voxkiln.theme';

export function themeButton() {
  const root = document.documentElement.dataset;
  root.theme = localStorage.getItem(key) ?? '';
  const label = 'Switch between light and dark';
  return button(icon('theme'), () => {
    const other = matchMedia('(prefers-color-scheme: dark)').matches ? 'light' : 'dark';
    localStorage.setItem(key, root.theme = root.theme === other ? '' : other);
  }, { class: 'quiet square', 'aria-label': label, title: label });
}
