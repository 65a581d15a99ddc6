import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.tools/', '.cluster/'] },
  js.configs.recommended,
  { files: ['e2e/browser/inspect.js', '**/testdata/*.js'], languageOptions: { globals: globals.node } },
  { files: ['e2e/browser/view.js'], languageOptions: { globals: globals.browser } },
];
