// Asks for a token, and keeps it once the service has accepted it.
import { get } from './api.js';
import { fill, h } from './dom.js';
import { keepToken } from './session.js';
import { choice, field, form, notice } from './widgets.js';
import { complaint } from './words.js';

/** @param {() => void} signedIn */
export function signInPage(signedIn) {
  const input = h('input', { type: 'password', required: true, autocomplete: 'current-password' });
  const remember = h('input', { type: 'checkbox' });
  const problem = h('div');
  async function submit() {
    const secret = input.value.trim();
    try {
      if (!/^[ -~]+$/.test(secret)) throw new Error('a token has only plain letters, digits and signs: check it for a typing slip');
      await get('/v1/service', { secret });
      keepToken(secret, remember.checked);
      signedIn();
    } catch (error) {
      fill(problem, notice('bad', complaint(error)));
      input.select();
    }
  }
  return form(submit, 'panel sign-in',
    h('img', { src: '/studio/icon.svg', alt: '', width: 48, height: 48 }),
    h('h1', '', 'Sign in to the studio'),
    h('p', 'lead', 'Whoever runs this server can give you a token.'),
    field('Token', input), choice('Remember me on this device', remember), problem,
    h('button', 'primary', 'Sign in'));
}
