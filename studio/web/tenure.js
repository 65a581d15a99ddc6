// The time for which one person is signed in. What outlives a page, such as an upload, ends with it.
import { session } from './session.js';

let current = new AbortController();

/** Returns a signal that aborts at the next sign-out. */
export const tenure = () => current.signal;

session.addEventListener('signout', () => {
  current.abort();
  current = new AbortController();
});
