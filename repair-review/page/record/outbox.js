// The edits that the server has not answered yet. The browser keeps them, and sends them until it has.

import * as api from "../api.js";
import { reviewer } from "../reviewer.js";
import { keep, recall } from "../storage.js";
import { complain } from "../ui/toast.js";
import { keyOf } from "./path.js";

/** @import { Batch, Edit, Work } from "../wire.js" */

/** Keys that follow each other within this time go in one request. */
const GATHER_MS = 150;
const RETRY_MS = 1500;
/** The refusals that no later try would change. */
const FINAL = ["decided", "not_found", "handed_over", "request"];

/** @type {Set<Outbox>} Those that hold edits, whether or not their letter is still shown. */
const unsent = new Set();
let storagePrefix = "";
let lastSeq = 0;

export class Outbox {
  #batch;
  #onAnswer;
  #timer = 0;
  /** @type {Promise<unknown>} One request at a time. */
  #sending = Promise.resolve();

  /**
   * @param {Batch} batch
   * @param {(work: Work | undefined) => void} onAnswer There is no work if the edits were refused for good.
   */
  constructor(batch, onAnswer) {
    this.#batch = batch;
    this.#onAnswer = onAnswer;
    this.#store();
  }

  get edits() {
    return this.#batch.edits;
  }

  /**
   * @param {Edit} edit
   * @param {number} revision That of the draft on the screen.
   */
  add(edit, revision) {
    const last = this.edits.at(-1);
    if (!last) this.#batch.base = revision;
    else if (overwrites(edit, last)) this.edits.pop();
    this.edits.push({ ...edit, seq: ++lastSeq });
    this.#store();
    this.#sendIn(GATHER_MS);
  }

  /** Settles once the server has every edit, and fails if it cannot be given them now. */
  flush() {
    const sent = this.#sending.then(() => this.#sendAll());
    this.#sending = sent.catch(() => {});
    return sent;
  }

  /** For a page that is closing. The edits stay stored, since no answer will be read. */
  sendAndLeave() {
    api.edit(this.#batch, { keepalive: true }).catch(() => {});
  }

  /** @param {number} delay */
  #sendIn(delay) {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      this.flush().catch((error) => api.isRefusal(error, "no_answer", "decided") || complain(error));
    }, delay);
  }

  async #sendAll() {
    while (this.edits.length > 0) {
      const newest = lastSeqOf(this.#batch);
      try {
        const work = await api.edit({ ...this.#batch, who: reviewer() });
        this.#answered(newest, work);
      } catch (error) {
        if (api.isRefusal(error, ...FINAL)) this.#answered(newest, undefined);
        else this.#sendIn(RETRY_MS);
        throw error;
      }
    }
  }

  /** @type {(newest: number, work: Work | undefined) => void} */
  #answered(newest, work) {
    this.#batch.edits = this.edits.filter(({ seq }) => seq > newest);
    this.#store();
    this.#onAnswer(work);
  }

  #store() {
    const { tab, id, edits } = this.#batch;
    if (edits.length > 0) unsent.add(this);
    else unsent.delete(this);
    keep(`${storagePrefix}${tab}:${id}`, edits.length > 0 ? JSON.stringify(this.#batch) : null);
  }
}

/** @param {Batch} batch */
const lastSeqOf = ({ edits }) => edits.at(-1)?.seq ?? 0;

/** @type {(edit: Edit, earlier: Edit) => boolean} */
const overwrites = (edit, earlier) =>
  (edit.op === "note" && earlier.op === "note") ||
  (edit.op === "set" && earlier.op === "set" && keyOf(edit.path) === keyOf(earlier.path));

/** Sends what any letter still holds, so that the next one to be loaded has it. */
export const flushAll = () => Promise.allSettled([...unsent].map((outbox) => outbox.flush()));

/**
 * Sends what earlier loads of the page left in this browser.
 * @param {string} type The name of the records' type, since one site may serve several reviews.
 */
export function sendLeftovers(type) {
  storagePrefix = `unsent:${type}:`;
  for (const stored of recall(storagePrefix).values()) unsent.add(new Outbox(JSON.parse(stored), () => {}));
  return flushAll();
}

addEventListener("pagehide", () => {
  for (const outbox of unsent) outbox.sendAndLeave();
});
addEventListener("beforeunload", (event) => {
  if (unsent.size > 0 && api.connection.isDown) event.preventDefault();
});
