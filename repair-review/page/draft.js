// A reviewer's work on one letter. Every change is kept in the browser at once.

import { at, edits, parse, replaced, startsWith } from "./json.js";
import { keep, recall, retire } from "./storage.js";

/** @import { Changes } from "./api.js" */
/** @import { Path, Value } from "./json.js" */

export class Draft {
  /** @type {Path[]} The rows that were removed, in order. */
  #removed = [];
  /** @type {Record<string, string>} The reason for each waived problem. */
  waivers = {};
  note = "";
  #key;
  #onChange;

  /**
   * @param {string} id
   * @param {string} record
   * @param {() => void} onChange
   */
  constructor(id, record, onChange) {
    this.#key = `draft:${id}`;
    this.#onChange = onChange;
    this.original = parse(record);
    this.record = this.original;
    const kept = recall(this.#key);
    if (!kept) return;
    for (const { path, json } of kept.edits) this.record = replaced(this.record, path, parse(json));
    [this.waivers, this.note, this.#removed] = [kept.waivers, kept.note, kept.removed];
  }

  /** @returns {Changes} */
  changes() {
    return { edits: edits(this.original, this.record), waivers: this.waivers };
  }

  isEmpty() {
    return this.changes().edits.length + Object.keys(this.waivers).length + this.note.length === 0;
  }

  /** @param {Path} path */
  get(path) {
    return at(this.record, path);
  }

  /**
   * @param {Path} path
   * @param {Value | undefined} value Undefined removes the key or row.
   */
  set(path, value) {
    this.record = replaced(this.record, path, value);
    this.#removed = this.#removed.filter((row) => !startsWith(row.slice(0, -1), path));
    if (value === undefined && typeof path.at(-1) === "number") this.#removed.push(path);
    this.#save();
  }

  /**
   * @param {string} problem
   * @param {string | undefined} reason Undefined takes the waiver back.
   */
  waive(problem, reason) {
    if (reason) this.waivers[problem] = reason;
    else delete this.waivers[problem];
    this.#save();
  }

  /** @param {string} note */
  remark(note) {
    this.note = note;
    this.#save();
  }

  discard() {
    [this.record, this.#removed, this.waivers, this.note] = [this.original, [], {}, ""];
    this.#save();
  }

  /** The letter is decided. An undo in this tab brings the work back. */
  close() {
    retire(this.#key);
  }

  /**
   * Where a value of the original stands now, unless its row was removed.
   * @param {Path} path
   * @returns {Path | undefined}
   */
  follow(path) {
    for (const row of this.#removed) {
      if (startsWith(path, row)) return undefined;
      path = shifted(path, row, -1);
    }
    return path;
  }

  /**
   * What the original has for the value that now stands at the path.
   * @param {Path} path
   */
  before(path) {
    const origin = this.#removed.reduceRight((moved, row) => shifted(moved, row, 1), path);
    return at(this.original, origin);
  }

  #save() {
    keep(this.#key, this.isEmpty() ? null : { ...this.changes(), note: this.note, removed: this.#removed });
    this.#onChange();
  }
}

/**
 * Moves a path that leads through `row` or a later row of its list.
 * @type {(path: Path, row: Path, by: number) => Path}
 */
function shifted(path, row, by) {
  const depth = row.length - 1;
  const index = path[depth];
  const isLater = startsWith(path, row.slice(0, depth)) && typeof index === "number" && index >= Number(row[depth]);
  return isLater ? path.with(depth, index + by) : path;
}
