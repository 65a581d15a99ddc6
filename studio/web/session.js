// The user's token and role.

const key = 'voxkiln.token';
const roles = ['read', 'write', 'admin'];

/** Sends "signout" when the token is given up or refused. */
export const session = new EventTarget();

export const token = () => sessionStorage.getItem(key) ?? localStorage.getItem(key);

/**
 * @param {string} secret
 * @param {boolean} remember Keeps it after the tab is closed.
 */
export function keepToken(secret, remember) {
  (remember ? localStorage : sessionStorage).setItem(key, secret);
}

export function signOut() {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
  session.dispatchEvent(new Event('signout'));
}

/**
 * @param {import('./types.js').Service} service
 * @param {import('./types.js').Role} least
 */
export const may = (service, least) => roles.indexOf(service.role) >= roles.indexOf(least);
