// Builds elements. Strings always become text nodes, so nothing that a user wrote is parsed as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

/**
 * Makes an element. A function is a listener for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] A string is the class.
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes || undefined } : attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().flatMap(child => child || []));
}

/**
 * Changes an element with redraw. If that removes the focused control, the focus goes to the one with the same data-key.
 * @param {HTMLElement} element
 * @param {() => void} redraw
 */
export function keepingFocus(element, redraw) {
  const focused = document.activeElement;
  const inside = focused instanceof HTMLElement && element.contains(focused);
  redraw();
  if (!inside || focused === document.activeElement) return;
  const heir = [...element.querySelectorAll('[data-key]')].find(other => other.getAttribute('data-key') === focused.dataset.key);
  element.tabIndex = -1;
  (heir instanceof HTMLElement ? heir : element).focus({ preventScroll: true });
}

/**
 * Finds an element that is sure to be there.
 * @param {string} selector
 */
export const find = selector => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * Returns the address of a page. Ids go in its query, where a browser changes nothing.
 * @param {string} page
 * @param {Record<string, string>} [query]
 */
export function href(page, query = {}) {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `#/${page}${text && '?'}${text}`;
}

/**
 * Hands a file to the browser's downloads.
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const url = URL.createObjectURL(blob);
  h('a', { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/**
 * Returns a listener that runs once its events have paused.
 * @param {() => unknown} run
 * @param {AbortSignal} signal
 */
export function debounced(run, signal) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || run(), 200);
  };
}
