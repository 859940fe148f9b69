// The address's fragment says what is shown, so that a reload and the back button keep it.

/** @typedef {Record<string, string>} Route The filters, and `letter` or the queue's `skip`. */

const FILTERS = ["status", "path", "code", "search"];

/** @returns {Route} */
export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @returns {Route} */
export const filters = () => Object.fromEntries(Object.entries(route()).filter(([name]) => FILTERS.includes(name)));

/**
 * The address of the present filters with some changes. An empty value takes its key away.
 * @param {Route} changes
 */
export const link = (changes = {}) =>
  `#${new URLSearchParams(Object.entries({ ...filters(), ...changes }).filter(([, value]) => value))}`;

/**
 * Shows an address, and does so anew if it is the present one. The old view is left at once,
 * where the browser's own `hashchange` would let it take another key first.
 * @param {string} address
 */
export function go(address) {
  if (address !== (location.hash || "#")) history.pushState(null, "", address);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export const showAgain = () => go(location.hash || "#");
