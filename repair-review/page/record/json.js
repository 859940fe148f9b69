// JSON without loss. JSON.parse would round 9007199254740993, turn 1.10 into 1.1, and reorder keys.

/** @import { Path } from "../wire.js" */

/** @typedef {null | boolean | string | Figure | Rows | Members} Value */

/** A number, as it was written. */
export class Figure {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  /** @param {string} text */
  static fits(text) {
    return /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text);
  }
}

/**
 * A list, whose rows keep their keys when others come and go.
 * @extends {Map<number, Value>}
 */
export class Rows extends Map {}

/**
 * An object.
 * @extends {Map<string, Value>}
 */
export class Members extends Map {}

/**
 * @param {string} text
 * @param {(list: Path) => number[] | undefined} [keysOf] Without it, rows have the keys 0, 1, 2 and so on.
 * @returns {Value}
 * @throws {SyntaxError}
 */
export function parse(text, keysOf) {
  JSON.parse(text); // From here on the text is known to be JSON, so commas and colons say nothing.
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/gs);
  const next = () => /** @type {RegExpMatchArray} */ (tokens.next().value)[0];

  /** @type {(token: string, path: Path) => Value} */
  const read = (token, path) => {
    if (token === "[") {
      const [rows, keys] = [new Rows(), keysOf?.(path)];
      for (let row = next(); row !== "]"; row = next()) {
        const key = keys?.[rows.size] ?? rows.size;
        rows.set(key, read(row, [...path, key]));
      }
      return rows;
    }
    if (token === "{") {
      const members = new Members();
      for (let quoted = next(); quoted !== "}"; quoted = next()) {
        const key = JSON.parse(quoted);
        members.set(key, read(next(), [...path, key]));
      }
      return members;
    }
    return Figure.fits(token) ? new Figure(token) : JSON.parse(token);
  };
  return read(next(), []);
}

/** @param {string | null} json Null stands for a key or row that is not there. */
export const parseIfAny = (json) => (json === null ? undefined : parse(json));

/**
 * @param {Value} value
 * @returns {string}
 */
export function stringify(value) {
  if (value instanceof Figure) return value.text;
  if (value instanceof Rows) return `[${[...value.values()].map(stringify).join(",")}]`;
  if (value instanceof Members) {
    const members = [...value].map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`);
    return `{${members.join(",")}}`;
  }
  return JSON.stringify(value);
}

/**
 * Whether two values are written alike, in any order of keys. A key that is left out counts as null.
 * @param {Value | undefined} a
 * @param {Value | undefined} b
 * @returns {boolean}
 */
export function same(a, b) {
  if (a instanceof Members && b instanceof Members) {
    return [...a.keys(), ...b.keys()].every((key) => same(a.get(key), b.get(key)));
  }
  if (a instanceof Rows && b instanceof Rows) {
    const others = [...b.values()];
    return a.size === b.size && [...a.values()].every((row, index) => same(row, others[index]));
  }
  return stringify(a ?? null) === stringify(b ?? null);
}

/** @param {Value | undefined} value */
export const isScalar = (value) => !(value instanceof Map);

/**
 * @param {Value | undefined} value
 * @param {Path} path
 * @returns {Value | undefined}
 */
export const at = (value, path) => path.reduce(partOf, value);

/** @type {(value: Value | undefined, step: string | number) => Value | undefined} */
function partOf(value, step) {
  if (typeof step === "number") return value instanceof Rows ? value.get(step) : undefined;
  return value instanceof Members ? value.get(step) : undefined;
}

/**
 * A copy of `whole` with `part` at the path, or with nothing there if `part` is undefined.
 * @param {Value | undefined} whole
 * @param {Path} path
 * @param {Value | undefined} part
 * @returns {Value}
 */
export function replaced(whole, [step, ...below], part) {
  if (step === undefined) return part ?? null;
  /** @type {<Key>(parts: Map<Key, Value>, key: Key) => unknown} */
  const change = (parts, key) =>
    part === undefined && below.length === 0
      ? parts.delete(key)
      : parts.set(key, replaced(parts.get(key), below, part));
  if (typeof step === "number") {
    const rows = new Rows(whole instanceof Rows ? whole : []);
    change(rows, step);
    return rows;
  }
  const members = new Members(whole instanceof Members ? whole : []);
  change(members, step);
  return members;
}
