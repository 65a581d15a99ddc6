// Starts the studio, and shows the page that the address's fragment names.
import { holder, rights } from './account.js';
import { ApiError, get } from './api.js';
import { assetPage } from './asset-page.js';
import { batchPage } from './batch-page.js';
import { comparePage } from './compare-page.js';
import { fill, find, h, href } from './dom.js';
import { libraryPage } from './library-page.js';
import { loadoutPage } from './loadout-page.js';
import { startsOf } from './names.js';
import { rebakePage } from './rebake-page.js';
import { reexportPage } from './reexport-page.js';
import { notePlace, returnToPlace } from './scroll.js';
import { ending, session, signOut } from './session.js';
import { signInPage } from './sign-in-page.js';
import { themeButton } from './theme.js';
import { uploadPage } from './upload-page.js';
import { button, empty, failed } from './widgets.js';

/** @type {Map<string, {tab: string, draw: (visit: import('./types.js').Visit) => HTMLElement | Promise<HTMLElement>}>} */
const pages = new Map(Object.entries({
  '#/': { tab: '#/', draw: libraryPage },
  '#/asset': { tab: '#/', draw: assetPage },
  '#/compare': { tab: '#/', draw: comparePage },
  '#/upload': { tab: '#/upload', draw: uploadPage },
  '#/rebake': { tab: '#/upload', draw: rebakePage },
  '#/loadout': { tab: '#/loadout', draw: loadoutPage },
  '#/reexport': { tab: '#/reexport', draw: reexportPage },
  '#/batch': { tab: '#/reexport', draw: batchPage },
}));

const recheckInterval = 30_000;

const main = find('main');
const theme = themeButton();
/** @type {import('./types.js').Service | undefined} */
let service;
let visit = new AbortController();

function leave() {
  visit.abort();
  visit = new AbortController();
  return visit.signal;
}

/** @param {HTMLElement} page */
function present(page) {
  const [title, message] = [page.querySelector('h1'), page.querySelector('.empty > strong')];
  if (!title) message?.replaceWith(h('h1', '', message.textContent)); // The page is only that message.
  find('nav').hidden = !service;
  fill(find('#holder'), service?.tokensRequired && holder(service));
  fill(find('#account'), service?.tokensRequired && button('Sign out', signOut, { class: 'quiet' }), theme);
  fill(main, page);
  document.title = [page.querySelector('h1')?.textContent, 'voxkiln studio'].filter(Boolean).join(' · ');
  returnToPlace(visit.signal);
  find(service ? 'main' : 'main input, main button').focus({ preventScroll: true });
}

async function show() {
  const signal = leave();
  if (ending()) return present(signInPage());
  const [name, ...rest] = (location.hash || '#/').split('?');
  const page = pages.get(name);
  for (const link of find('nav').children) link.ariaCurrent = link.getAttribute('href') === page?.tab ? 'page' : null;
  fill(main, h('p', 'loading', 'Loading…'));
  const home = h('a', { class: 'button', href: href('') }, 'Go to the library');
  let drawn;
  try {
    const known = service ??= await get('/v1/service', { signal });
    drawn = await page?.draw({ query: new URLSearchParams(rest.join('?')), signal, service: known, reload: show })
      ?? empty('search', 'There is no such page', 'The link may have been cut short.', home);
  } catch (error) {
    const status = error instanceof ApiError && error.status;
    if (status === 401) drawn = signInPage();
    else if (status === 404) drawn = empty('search', 'This is not here', 'It may have been deleted, or not be published yet.', home);
    else if (status === 403 && service?.prefixes.length) {
      drawn = empty('alert', 'Your token cannot open this', `It can use only names that start with ${startsOf(service.prefixes)}.`, home);
    } else drawn = failed(error, show);
  }
  if (!signal.aborted) present(drawn);
}

/** Asks the service again what the token may do, since that can be changed or revoked at any time. */
async function recheck() {
  const known = service;
  if (!known || document.hidden) return;
  const now = await get('/v1/service').catch(error => error);
  if (service !== known) return;
  if (now instanceof Error) {
    if (now instanceof ApiError && now.status === 401) restart(); // It had no tokens before.
    return;
  }
  service = now;
  if (rights(now) !== rights(known)) show();
}

function restart() {
  service = undefined;
  fill(find('#holder'));
  show();
}

session.addEventListener('signout', () => {
  leave();
  fill(find('#toasts'));
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
  // The address holds searches and forms. After a revocation it stays, for the same user to go on with a new token.
  if (ending() !== 'revoked') history.replaceState(null, '', href(''));
});
session.addEventListener('change', restart);
addEventListener('hashchange', show);
addEventListener('click', ({ target, ctrlKey, metaKey, shiftKey }) => {
  const link = target instanceof Element && target.closest('a');
  if (!link || ctrlKey || metaKey || shiftKey) return;
  if (link.href === location.href && link.closest('#toasts')) show(); // The browser would do nothing, and leave the page stale.
  else if (link.hash) notePlace();
});
for (const type of ['hashchange', 'focus', 'visibilitychange']) addEventListener(type, recheck);
setInterval(recheck, recheckInterval);
// A file that misses the drop zone would otherwise replace the page.
for (const type of ['dragover', 'drop']) {
  addEventListener(type, event => event instanceof DragEvent && event.dataTransfer?.types.includes('Files') && event.preventDefault());
}
show();
