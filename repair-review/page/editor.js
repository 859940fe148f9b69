// Ties the form to the document, and to the server's checks.

import * as api from "./api.js";
import { Draft } from "./draft.js";
import { Form } from "./form.js";
import { complain } from "./messages.js";
import { annotate } from "./notes.js";
import { Source } from "./source.js";

/** @import { Letter } from "./api.js" */
/** @import { Field } from "./form.js" */
/** @import { Path } from "./json.js" */
/** @import { Shape } from "./shape.js" */

const TYPING_PAUSE_MS = 200;

export class Editor {
  /** @type {Field | undefined} The field that had the focus last, which a selection fills. */
  current;
  /** How many of the extraction's doubts and disputes are shown. */
  doubts = 0;
  /** Whether the draft has changed since it was checked. */
  isStale = false;
  #timer = 0;
  /** Counts changes, so that the answer to an earlier check is passed over. */
  #version = 0;
  #doubtful;
  #onChange;

  /**
   * @param {Shape} shape
   * @param {Letter} letter
   * @param {() => void} onChange Called when a check has come back or the focus has moved.
   */
  constructor(shape, letter, onChange) {
    const { checked, disputes, doubts } = letter;
    this.letter = letter;
    this.checked = checked;
    this.#onChange = onChange;
    this.#doubtful = [...disputes, ...checked.problems, ...doubts].map(({ path }) => path);
    this.draft = new Draft(letter.id, checked.record, () => this.#checkSoon());
    this.form = new Form(shape, this.draft, this.#doubtful, (focus) => {
      this.current = undefined;
      this.doubts = annotate(this);
      if (focus) this.focus(focus);
    });
    this.source = new Source(letter, () => this.takeSelection());
    this.form.element.addEventListener("focusin", ({ target }) => this.#follow(/** @type {Node} */ (target)));
  }

  async start() {
    this.form.draw();
    // The fields of a kept draft would otherwise stand beside the original's problems for a moment.
    if (!this.draft.isEmpty()) await this.check().catch(complain);
    await this.source.draw(this.checked.segments);
  }

  /** The problems that stand in the way of approval. */
  open() {
    return this.checked.problems.filter((problem) => !problem.is_waived);
  }

  async check() {
    clearTimeout(this.#timer);
    const version = this.#version;
    const checked = await api.check(this.letter.id, this.draft.changes());
    if (version !== this.#version) return;
    this.checked = checked;
    this.isStale = false;
    this.source.draw(checked.segments);
    this.doubts = annotate(this);
    this.#onChange();
  }

  /** Drops the check that is under way, whose letter is no longer shown. */
  stop() {
    clearTimeout(this.#timer);
    this.#version++;
  }

  /** @param {Path} path */
  focus(path) {
    const field = this.form.nearest(path);
    const [first] = this.form.inputs(field.path);
    (first?.control?.input ?? field.element).focus();
  }

  /** Moves to the next input. The doubtful ones come before all others. */
  next() {
    const doubtful = this.#doubtful.flatMap((original) => {
      const path = this.draft.follow(original);
      return path?.length ? this.form.inputs(this.form.nearest(path).path).slice(0, 1) : [];
    });
    const order = [...new Set([...doubtful, ...this.form.inputs()])];
    const index = order.findIndex((field) => field === this.current);
    this.focus(order[(index + 1) % order.length]?.path ?? []);
  }

  /** Fills the current field with the words that are selected in the document. Tells whether it did. */
  takeSelection() {
    const [text, control] = [this.source.selected(), this.current?.control];
    if (!text || !control) return false;
    getSelection()?.removeAllRanges();
    control.take(text);
    control.input.focus();
    return true;
  }

  #checkSoon() {
    this.isStale = true;
    this.stop();
    this.#timer = setTimeout(() => this.check().catch(complain), TYPING_PAUSE_MS);
  }

  /** @param {Node} focused */
  #follow(focused) {
    const field = [...this.form.fields.values()].findLast(({ element }) => element.contains(focused));
    this.current?.element.classList.remove("current");
    this.current = field?.control && field;
    this.current?.element.classList.add("current");
    this.source.show(field?.path);
    this.#onChange();
  }
}
