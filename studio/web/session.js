// The user's token and role, kept in step between the browser's tabs.

const tokenKey = 'voxkiln.token';
// Each sign-out writes a new mark to localStorage. A token holds only under the mark that was copied beside it,
// so a tab that was asleep, closed or at another site still learns of the sign-out.
const markKey = 'voxkiln.signout';
const copyKey = 'voxkiln.since';
const roles = ['read', 'write', 'admin'];

/** @typedef {'left' | 'elsewhere' | 'revoked'} Ending Why a session ended. */

/** Sends "signout" when this tab's token is given up or refused, and then "change". It sends "change" for a new token too. */
export const session = new EventTarget();

/** @param {Storage} storage */
const tokenIn = storage => storage.getItem(copyKey) === localStorage.getItem(markKey) ? storage.getItem(tokenKey) : null;
const storedToken = () => tokenIn(sessionStorage) ?? tokenIn(localStorage);

// Requests use this and never the storage, so that one person's work is not sent with a token that the next has just stored.
let held = storedToken();
let heldMark = localStorage.getItem(markKey);
/** @type {Ending | undefined} */
let lastEnding;

export const token = () => held;

/** Says why the user has no token, if there was one. */
export const ending = () => lastEnding;

/**
 * Removes all that the studio has stored, but for the theme and the mark.
 * @param {Storage} storage
 */
function forget(storage) {
  const personal = Object.keys(storage).filter(key => key.startsWith('voxkiln.') && key !== 'voxkiln.theme' && key !== markKey);
  for (const key of personal) storage.removeItem(key);
}

/** @param {Ending} why */
function end(why) {
  lastEnding = why;
  forget(sessionStorage);
  session.dispatchEvent(new Event('signout'));
  held = null;
}

/** Takes up the token that is stored now. */
function adopt() {
  held = storedToken();
  heldMark = localStorage.getItem(markKey);
  if (held) lastEnding = undefined;
  session.dispatchEvent(new Event('change'));
}

/** Follows what other tabs have done. */
function catchUp() {
  const signedOut = heldMark !== localStorage.getItem(markKey);
  if (!signedOut && held === storedToken()) return;
  if (held) end(signedOut || storedToken() ? 'elsewhere' : 'revoked');
  adopt();
}

/**
 * @param {string} secret
 * @param {boolean} remember Keeps it after the tab is closed.
 */
export function signIn(secret, remember) {
  const mark = localStorage.getItem(markKey);
  const storage = remember ? localStorage : sessionStorage;
  if (mark) storage.setItem(copyKey, mark);
  storage.setItem(tokenKey, secret);
  adopt();
}

/** Ends the session of every tab, and forgets what the user has kept. */
export function signOut() {
  end('left');
  localStorage.setItem(markKey, crypto.getRandomValues(new Uint32Array(2)).join('-'));
  forget(localStorage);
  adopt();
}

/**
 * Ends the session after the service has answered 401, unless the answer is to an earlier token. Tabs with other tokens go on.
 * @param {string | null} secret The one that the request had.
 */
export function refused(secret) {
  if (!held || secret !== held) return;
  end('revoked');
  if ((tokenIn(localStorage) ?? secret) === secret) forget(localStorage);
  adopt();
}

/**
 * @param {import('./types.js').Service} service
 * @param {import('./types.js').Role} least
 */
export const may = (service, least) => roles.indexOf(service.role) >= roles.indexOf(least);

for (const type of ['storage', 'pageshow', 'visibilitychange']) addEventListener(type, catchUp);
