// What the browser keeps over a reload. Its storage may be full or turned off, and the page works without.

const PREFIX = "repair-review:";

/**
 * The texts whose keys begin in this way, by key.
 * @param {string} start
 * @returns {Map<string, string>}
 */
export function recall(start) {
  try {
    const entries = Object.entries(localStorage).filter(([key]) => key.startsWith(PREFIX + start));
    return new Map(entries.map(([key, text]) => [key.slice(PREFIX.length), text]));
  } catch {
    return new Map();
  }
}

/**
 * @param {string} key
 * @param {string | null} text Null forgets the key.
 */
export function keep(key, text) {
  try {
    if (text === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, text);
  } catch {
    // The page still warns before it is closed on edits that the server lacks.
  }
}
