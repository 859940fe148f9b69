// The address's fragment says what is shown, so that a reload and the back button keep it.

/** @typedef {Record<string, string>} Route The filters, and `letter` or the queue's `skip`. */

export const FILTERS = /** @type {const} */ (["status", "path", "code"]);

/** @returns {Route} */
export const route = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @returns {Route} */
export const filters = () =>
  Object.fromEntries(Object.entries(route()).filter(([name]) => FILTERS.some((filter) => filter === name)));

/**
 * The address of the present filters with some changes. An empty value takes its key away.
 * @param {Route} changes
 */
export const link = (changes = {}) =>
  `#${new URLSearchParams(Object.entries({ ...filters(), ...changes }).filter(([, value]) => value))}`;

/**
 * Shows an address, and does so anew if it is the present one.
 * @param {string} address
 */
export function go(address) {
  if (address === (location.hash || "#")) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = address;
}
