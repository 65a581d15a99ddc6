import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.tools/', '.cluster/'] },
  js.configs.recommended,
  { files: ['e2e/browser/inspect.js', '**/testdata/*.js'], languageOptions: { globals: globals.node } },
  { ignores: ['client/js/types/'] },
  { files: ['client/js/src/**/*.js', 'examples/**/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['client/js/test/*.js'], languageOptions: { globals: globals.node } },
  { files: ['e2e/browser/board.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ['e2e/browser/view.js', 'e2e/browser/cache_steps.js'], languageOptions: { globals: globals.browser } },
  { files: ['e2e/browser/engines/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ['studio/web/*.js', 'e2e/browser/studio/in-page/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['e2e/browser/studio/*.js', 'e2e/browser/cache.js'], languageOptions: { globals: globals.node } },
];
