// Ties a letter's form, its document and its draft together.

import { Viewer } from "../document/viewer.js";
import { Cursor } from "../form/cursor.js";
import { Form } from "../form/form.js";
import { fullLabelOf } from "../form/labels.js";
import { annotate, MOST_OPTIONS } from "../form/notes.js";
import { offersOf } from "../form/offers.js";
import { Draft } from "../record/draft.js";
import { startsWith } from "../record/path.js";
import { betweenClicks } from "../ui/pointer.js";
import { Filler } from "./filler.js";

/** @import { Mark } from "../document/marks.js" */
/** @import { Field } from "../form/form.js" */
/** @import { Offer } from "../form/offers.js" */
/** @import { Shape } from "../record/shape.js" */
/** @import { Letter, Path, Place, Sentence, Work } from "../wire.js" */

export class Editor {
  /** @type {Offer[]} */
  offers = [];
  /** @type {Place[] | undefined} Those of a link that was followed, until the cursor moves. */
  #followed;

  /**
   * @param {Shape} shape
   * @param {Letter} letter
   * @param {boolean} isReadOnly
   */
  constructor(shape, letter, isReadOnly) {
    const doubtful = letter.work.decision ? [] : doubtfulPaths(letter.work);
    this.letter = letter;
    this.isReadOnly = isReadOnly;
    this.draft = new Draft(letter.id, letter.work);
    this.form = new Form(shape, this.draft, {
      doubtful,
      isReadOnly,
      hasLocale: letter.locale !== null,
      onReshape: (path, mayType) => this.redraw(path, mayType),
    });
    /** @param {Field} field */
    const hasOptions = (field) => this.#offersAt(field).some(({ kind }) => kind !== "candidates" || isDoubtful(field));
    /** @param {Field} field */
    const isDoubtful = (field) => doubtful.some((path) => this.form.nearest(path) === field);
    this.cursor = new Cursor(this.form, doubtful, hasOptions, () => this.#showField());
    this.filler = new Filler(this);
    this.viewer = new Viewer(letter, (pick) => this.filler.take(pick));
    this.viewer.element.onmousedown = ({ detail }) => {
      if (detail === 1) this.filler.forget();
    };

    this.draft.addEventListener("replace", () => betweenClicks(() => this.redraw()));
    this.draft.addEventListener("answer", () => betweenClicks(this.#showAnswer));
    this.redraw();
  }

  /** The problems that stand in the way of an approval. */
  get problems() {
    return this.draft.work.problems.filter(({ waiver }) => waiver === null);
  }

  /**
   * Draws the form anew, and goes to a path if there is one.
   * @type {(path?: Path, mayType?: boolean) => void}
   */
  redraw(path, mayType = false) {
    this.cursor.across(() => {
      this.form.draw();
      this.#annotate();
    });
    this.#mark();
    if (path && mayType) this.cursor.type(path);
    else if (path) this.cursor.select(path);
  }

  /**
   * Takes one of the current field's options, and tells whether it has one of that number.
   * @param {number} number
   */
  choose(number) {
    const { field } = this.cursor;
    const option = this.#offersAt(field).flatMap(({ options }) => options)[number - 1];
    if (field && option) this.#change(field.path, option.take);
    return option !== undefined;
  }

  /** Says what a click in the document would do. */
  hint() {
    const { field } = this.cursor;
    const how = this.viewer.isPicture ? "Click a word, or drag over some," : "Select text";
    const mayFill = field?.set && this.viewer.hasText && !this.isReadOnly;
    this.viewer.hint(mayFill ? `${how} to fill “${fullLabelOf(field.path, this.draft)}”` : "");
  }

  /** @type {(path: Path, change: () => void) => void} */
  #change = (path, change) => {
    change();
    this.redraw(path);
  };

  /** @param {Sentence[number]} piece */
  #follow = ({ path, places }) => {
    this.#followed = places?.length ? places : this.#placesAt(path ?? []);
    // A value that is printed nowhere has only its field to show.
    if (this.#followed.length === 0) return this.cursor.select(path ?? []);
    this.#mark();
    this.viewer.reveal(this.#followed);
  };

  #annotate() {
    const { draft, form, isReadOnly } = this;
    this.offers = isReadOnly ? [] : offersOf(draft);
    annotate({ draft, form, isReadOnly, offers: this.offers, change: this.#change, follow: this.#follow });
  }

  #showAnswer = () => {
    this.#annotate();
    this.#mark();
  };

  #showField() {
    const { field } = this.cursor;
    this.#followed = undefined;
    this.#mark();
    this.hint();
    const offers = this.#offersAt(field).filter(({ kind }) => kind !== "candidates");
    const offered = offers.flatMap(({ options }) => options.flatMap(({ places }) => places));
    const own = this.#placesAt(field?.path ?? []);
    this.viewer.reveal(field?.set ? [...own, ...offered] : [...offered, ...own]);
  }

  #mark() {
    const { field } = this.cursor;
    const here = this.#offersAt(field);
    const elsewhere = this.offers.filter(
      (offer) => !here.includes(offer) && ["dispute", "missed"].includes(offer.kind),
    );
    /** @type {(kind: Mark["kind"], places: Place[], key?: number) => Mark[]} */
    const marks = (kind, places, key) => places.map((place, index) => ({ kind, place, key: index ? undefined : key }));
    // A whole list would outshine the line that it lacks.
    const own = field?.set || here.length === 0 ? this.#placesAt(field?.path ?? []) : [];
    this.viewer.mark([
      ...this.draft.work.places.flatMap(({ places }) => marks("value", places)),
      ...marks("current", this.#followed ?? own),
      ...elsewhere.flatMap(({ options }) => options).flatMap(({ places }) => marks("option", places)),
      ...here
        .flatMap(({ options }) => options)
        .flatMap(({ places }, index) => marks("option", places, index < MOST_OPTIONS ? index + 1 : undefined)),
    ]);
  }

  /** @param {Field | undefined} field */
  #offersAt(field) {
    return this.offers.filter(({ path }) => this.form.nearest(path) === field);
  }

  /** @param {Path} path */
  #placesAt(path) {
    const found = path.length > 0 ? this.draft.work.places.filter((value) => startsWith(value.path, path)) : [];
    return found.flatMap(({ places }) => places);
  }
}

/**
 * What needs a look, the most telling first.
 * @param {Work} work
 */
const doubtfulPaths = ({ clashes, disputes, missed, problems, replaced, doubts, warnings }) =>
  [clashes, disputes, missed, problems, replaced, doubts, warnings].flat().map(({ path }) => path);
