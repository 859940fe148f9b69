// Paths to the values of a record.

/** @import { Path } from "../wire.js" */

/** The keys of the letter's own rows lie below this. */
const FIRST_NEW_KEY = 1e6;

/**
 * A path as the key of a map.
 * @param {Path} path
 */
export const keyOf = (path) => JSON.stringify(path);

/** @type {(path: Path, prefix: Path) => boolean} */
export const startsWith = (path, prefix) => prefix.every((step, index) => path[index] === step);

/** @param {Path} path */
export const parentOf = (path) => path.slice(0, -1);

/** @param {Path} path */
export const isRow = (path) => typeof path.at(-1) === "number";

/**
 * The path of a row to add. Its key is random, so that two tabs never choose the same.
 * @param {Path} list
 */
export const newRowOf = (list) => [...list, FIRST_NEW_KEY + Math.floor(Math.random() * (2 ** 31 - FIRST_NEW_KEY))];
