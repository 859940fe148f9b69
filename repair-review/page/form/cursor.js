// The field that the reviewer is at. It is selected, where single keys are commands, or else typed in.

import { betweenClicks } from "../ui/pointer.js";

/** @import { Path } from "../wire.js" */
/** @import { Field, Form } from "./form.js" */

export class Cursor {
  /** @type {Field | undefined} It stays while the focus is in the document. */
  field;
  /** Whether the field's input had the focus last. */
  isTyping = false;
  #form;
  #doubtful;
  #hasOptions;
  #onMove;

  /**
   * @param {Form} form
   * @param {Path[]} doubtful These come before all others.
   * @param {(field: Field) => boolean} hasOptions
   * @param {() => void} onMove Called when it has come to another field.
   */
  constructor(form, doubtful, hasOptions, onMove) {
    this.#form = form;
    this.#doubtful = doubtful;
    this.#hasOptions = hasOptions;
    this.#onMove = onMove;
    form.element.addEventListener("focusin", ({ target }) => this.#follow(/** @type {Node} */ (target)));
  }

  /** Selects the first field. No input has the caret, so that keys meant for the last record change nothing. */
  start() {
    this.select(this.#walk()[0]?.path ?? []);
  }

  /** @param {Path} path */
  select(path) {
    const { element, notes } = this.#form.nearest(path);
    element.focus({ preventScroll: true });
    if (!element.matches(".group") || !notes.hasChildNodes()) element.scrollIntoView({ block: "nearest" });
    notes.scrollIntoView({ block: "nearest" });
  }

  /**
   * Puts the caret in the first input at a path, so that typing replaces its text.
   * @param {Path} path
   */
  type(path) {
    const [field] = this.#form.inputs(this.#form.nearest(path).path);
    if (!field?.input || field.input.disabled) return this.select(field?.path ?? path);
    field.input.focus();
    if (!(field.input instanceof HTMLSelectElement)) field.input.select();
  }

  /** Into the selected field, or else on to the next. */
  next() {
    const { field } = this;
    if (field?.input && !field.input.disabled && !this.isTyping) this.type(field.path);
    else this.#walkBy(1);
  }

  previous() {
    this.#walkBy(-1);
  }

  /**
   * To the field above or below, and in a table to the same column.
   * @param {1 | -1} by
   */
  step(by) {
    const stops = [...this.#form.fields.values()].filter((field) => field.input || this.#hasOptions(field));
    const index = this.field ? stops.indexOf(this.field) : -1;
    const line = this.field?.element.closest(".line");
    const beside = by > 0 ? line?.nextElementSibling : line?.previousElementSibling;
    const column = this.field?.path.at(-1);
    const to =
      stops.find(({ element, path }) => beside?.contains(element) && path.at(-1) === column) ?? stops[index + by];
    if (to && this.isTyping && to.input) this.type(to.path);
    else if (to) this.select(to.path);
  }

  /** Leaves the input, or comes back from elsewhere on the page. */
  leave() {
    this.select(this.field?.path ?? []);
  }

  /** Puts the caret back where it was, and tells whether it was anywhere. */
  resume() {
    if (this.isTyping) this.field?.input?.focus();
    return this.isTyping;
  }

  /**
   * Stays in place, caret and all, while the form is drawn anew.
   * @param {() => void} draw
   */
  across(draw) {
    const { field, isTyping } = this;
    const hadFocus = this.#form.element.contains(document.activeElement);
    const old = /** @type {Partial<HTMLInputElement>} */ (field?.input ?? {});
    const [start, end] = [old.selectionStart ?? 0, old.selectionEnd ?? 0];
    draw();
    if (!field) return;
    this.#mark(this.#form.nearest(field.path));
    const { element, input, path } = this.#form.nearest(field.path);
    // If its row has gone, typing must not go on in another field.
    this.isTyping = isTyping && input !== undefined && path.length === field.path.length;
    if (hadFocus) (this.isTyping ? input : element)?.focus({ preventScroll: true });
    if (this.isTyping && !(input instanceof HTMLSelectElement)) input?.setSelectionRange(start, end);
  }

  /** The order of the Enter key. */
  #walk() {
    const doubtful = this.#doubtful.flatMap((path) => {
      const field = this.#form.nearest(path);
      return this.#hasOptions(field) ? [field] : this.#form.inputs(field.path).slice(0, 1);
    });
    return [...new Set([...doubtful, ...this.#form.inputs()])];
  }

  /** @param {1 | -1} by */
  #walkBy(by) {
    const walk = this.#walk();
    const from = this.field ? walk.indexOf(this.field) : -1;
    const [inside] = from < 0 ? this.#form.inputs(this.field?.path) : [];
    const to = inside ?? walk.at((from + by) % walk.length);
    if (!to) return;
    // Options are taken by single keys, which an input would take as text.
    if (this.#hasOptions(to)) this.select(to.path);
    else this.type(to.path);
  }

  /** @param {Node} focused */
  #follow(focused) {
    const field = [...this.#form.fields.values()].findLast(
      ({ element, notes }) => element.contains(focused) || notes.contains(focused),
    );
    this.isTyping = focused === field?.input;
    if (field === this.field) return;
    this.#mark(field);
    this.#onMove();
  }

  /** @param {Field | undefined} field */
  #mark(field) {
    const last = this.field;
    this.field = field;
    betweenClicks(() => {
      for (const part of [last?.element, last?.notes]) part?.classList.remove("current");
      for (const part of [this.field?.element, this.field?.notes]) part?.classList.add("current");
    });
  }
}
