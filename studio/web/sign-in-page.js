// Asks for a token, and keeps it once the service has accepted it.
import { get } from './api.js';
import { fill, h } from './dom.js';
import { ending, signIn } from './session.js';
import { choice, field, form, notice } from './widgets.js';
import { complaint } from './words.js';

const farewells = {
  left: () => notice('plain', 'You are signed out, in every tab.'),
  elsewhere: () => notice('plain', 'You were signed out in another tab.'),
  revoked: () => notice('bad', h('strong', '', 'Your token was revoked'), 'The server no longer accepts it, so ask for a new one.'),
};

export function signInPage() {
  const why = ending();
  const input = h('input', { type: 'password', required: true, autocomplete: 'current-password' });
  const remember = h('input', { type: 'checkbox' });
  const problem = h('div', '', why && farewells[why]());
  async function submit() {
    const secret = input.value.trim();
    try {
      if (!/^[ -~]+$/.test(secret)) throw new Error('a token has only plain letters, digits and signs: check it for a typing slip');
      await get('/v1/service', { secret });
      signIn(secret, remember.checked);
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
