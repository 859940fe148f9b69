// JSON without loss. JSON.parse would round 9007199254740993, turn 1.10 into 1.1, and reorder keys.

/** @typedef {null | boolean | string | Figure | any[] | Map<string, any>} Value JSDoc cannot say that it holds Values. */
/** @typedef {(string | number)[]} Path */
/** @typedef {{ path: Path, json: string }} Edit */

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
 * @param {string} text
 * @returns {Value}
 * @throws {SyntaxError}
 */
export function parse(text) {
  JSON.parse(text); // From here on the text is known to be JSON, so commas and colons say nothing.
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/gs);
  const next = () => /** @type {RegExpMatchArray} */ (tokens.next().value)[0];

  /** @type {(token: string) => Value} */
  const read = (token) => {
    if (token === "[") {
      const items = [];
      for (let item = next(); item !== "]"; item = next()) items.push(read(item));
      return items;
    }
    if (token === "{") {
      const members = new Map();
      for (let key = next(); key !== "}"; key = next()) members.set(JSON.parse(key), read(next()));
      return members;
    }
    return Figure.fits(token) ? new Figure(token) : JSON.parse(token);
  };
  return read(next());
}

/**
 * @param {Value} value
 * @returns {string}
 */
export function stringify(value) {
  if (value instanceof Figure) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify).join(",")}]`;
  if (value instanceof Map) {
    const members = [...value].map(([key, member]) => `${JSON.stringify(key)}:${stringify(member)}`);
    return `{${members.join(",")}}`;
  }
  return JSON.stringify(value);
}

/**
 * Whether two values are written alike. A key that is left out counts as null.
 * @param {Value | undefined} a
 * @param {Value | undefined} b
 */
export const same = (a, b) => stringify(a ?? null) === stringify(b ?? null);

/** @param {Value | undefined} value */
export const isScalar = (value) => !Array.isArray(value) && !(value instanceof Map);

/**
 * @param {Value | undefined} value
 * @param {Path} path
 * @returns {Value | undefined}
 */
export function at(value, path) {
  for (const step of path) {
    if (typeof step === "number") value = Array.isArray(value) ? value[step] : undefined;
    else value = value instanceof Map ? value.get(step) : undefined;
  }
  return value;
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
  const isRemoval = part === undefined && below.length === 0;
  if (typeof step === "number") {
    const items = Array.isArray(whole) ? [...whole] : [];
    if (isRemoval) items.splice(step, 1);
    else items[step] = replaced(items[step], below, part);
    return Array.from(items, (item) => item ?? null);
  }
  const members = new Map(whole instanceof Map ? whole : []);
  if (isRemoval) members.delete(step);
  else members.set(step, replaced(members.get(step), below, part));
  return members;
}

/**
 * The smallest parts of `after` that differ from `before`.
 * @param {Value | undefined} before
 * @param {Value} after
 * @param {Path} path
 * @returns {Edit[]}
 */
export function edits(before, after, path = []) {
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
    return after.flatMap((item, index) => edits(before[index], item, [...path, index]));
  }
  if (before instanceof Map && after instanceof Map && [...before.keys()].every((key) => after.has(key))) {
    return [...after].flatMap(([key, member]) => edits(before.get(key), member, [...path, key]));
  }
  return same(before, after) ? [] : [{ path, json: stringify(after) }];
}

/**
 * A path as the key of a map.
 * @param {Path} path
 */
export const keyOf = (path) => JSON.stringify(path);

/**
 * @param {Path} path
 * @param {Path} prefix
 */
export const startsWith = (path, prefix) => prefix.every((step, index) => path[index] === step);
