// A letter's draft: the server's, with this tab's unanswered edits on top.

import * as api from "../api.js";
import { reviewer } from "../reviewer.js";
import { at, parse, parseIfAny, Rows, replaced, same, stringify } from "./json.js";
import { Outbox } from "./outbox.js";
import { isRow, keyOf, parentOf } from "./path.js";

/** @import { Edit, Path, Work } from "../wire.js" */
/** @import { Value } from "./json.js" */

/**
 * Sends `edit` when it is edited here, and `answer` when the server has answered. Before the latter it
 * sends `replace` if the record is no longer what was made of it here.
 */
export class Draft extends EventTarget {
  /** How often it has sent `replace`. */
  replacements = 0;
  #outbox;

  /**
   * @param {string} id
   * @param {Work} work
   */
  constructor(id, work) {
    super();
    this.id = id;
    this.work = work;
    this.record = recordOf(work);
    const batch = { id, who: reviewer(), tab: api.tab, base: work.revision, edits: [] };
    this.#outbox = new Outbox(batch, (answer) => (answer ? this.#receive(answer) : this.refresh().catch(() => {})));
  }

  /** Whether `work` is about the record as it stands here. */
  get isSaved() {
    return this.#outbox.edits.length === 0;
  }

  get note() {
    return this.#outbox.edits.findLast((edit) => edit.op === "note")?.text ?? this.work.note;
  }

  /** @param {Path} path */
  get(path) {
    return at(this.record, path);
  }

  /**
   * A row's position in its list, from 0, or -1.
   * @param {Path} row
   */
  positionOf(row) {
    const rows = this.get(parentOf(row));
    return rows instanceof Rows ? [...rows.keys()].indexOf(Number(row.at(-1))) : -1;
  }

  /**
   * @param {Path} path
   * @param {Value | undefined} value Undefined takes the key or row out.
   */
  set(path, value) {
    if (value === undefined && isRow(path)) this.edit({ op: "remove", path });
    else this.edit({ op: "set", path, json: value === undefined ? null : stringify(value) });
  }

  /** @param {Edit} edit */
  edit(edit) {
    this.record = applied(this.record, edit);
    this.#outbox.add(edit, this.work.revision);
    this.dispatchEvent(new Event("edit"));
  }

  save() {
    return this.#outbox.flush();
  }

  /** Takes in what other tabs have done. */
  async refresh() {
    this.#receive(await api.work(this.id, reviewer()));
  }

  /** @param {Work} work */
  #receive(work) {
    const shown = this.record;
    // A refresh may be overtaken by the answer to an edit.
    if (work.revision >= this.work.revision || work.decision) this.work = work;
    this.record = this.#outbox.edits.reduce(applied, recordOf(this.work));
    if (!same(shown, this.record) || rowKeys(shown) !== rowKeys(this.record)) {
      this.replacements++;
      this.dispatchEvent(new Event("replace"));
    }
    this.dispatchEvent(new Event("answer"));
  }
}

/** @param {Work} work */
function recordOf({ record, rows }) {
  const keys = new Map(rows.map(({ path, keys }) => [keyOf(path), keys]));
  return parse(record, (list) => keys.get(keyOf(list)));
}

/** @type {(value: Value) => string} */
function rowKeys(value) {
  if (!(value instanceof Map)) return "";
  const inner = [...value.values()].map(rowKeys).sort().join("");
  return value instanceof Rows ? `${[...value.keys()]};${inner}` : inner;
}

/**
 * What an edit does to the record, as far as that is known without the server.
 * @type {(record: Value, edit: Edit) => Value}
 */
function applied(record, edit) {
  if (edit.op === "set") return replaced(record, edit.path, parseIfAny(edit.json));
  if (edit.op === "remove") return replaced(record, edit.path, undefined);
  if (edit.op !== "insert" || at(record, edit.path) !== undefined) return record;
  const list = at(record, parentOf(edit.path));
  const rows = list instanceof Rows ? [...list] : [];
  const position = rows.findIndex(([key]) => key === edit.before);
  rows.splice(position < 0 ? rows.length : position, 0, [Number(edit.path.at(-1)), parse(edit.json)]);
  return replaced(record, parentOf(edit.path), new Rows(rows));
}
