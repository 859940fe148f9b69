// What the browser keeps over a reload.

import { complain } from "./messages.js";

const PREFIX = "repair-review:";

/**
 * @param {string} key
 * @returns {any} Null if nothing is kept.
 */
export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? sessionStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {unknown} value Null forgets the key.
 */
export function keep(key, value) {
  try {
    sessionStorage.removeItem(PREFIX + key);
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    complain("This browser's storage is full or turned off, so a reload would lose what you typed.");
  }
}

/**
 * Keeps the key only until the tab is closed.
 * @param {string} key
 */
export function retire(key) {
  try {
    const text = localStorage.getItem(PREFIX + key);
    localStorage.removeItem(PREFIX + key);
    if (text !== null) sessionStorage.setItem(PREFIX + key, text);
  } catch {
    // The server has the decision, so only an undo would miss this.
  }
}
