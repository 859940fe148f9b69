// Fills the current field with words of the document, as the server reads them for that field.

import * as api from "../api.js";
import { parse, same } from "../record/json.js";

/** @import { Pick } from "../document/pages.js" */
/** @import { Field } from "../form/form.js" */
/** @import { Editor } from "./editor.js" */

export class Filler {
  /** Settled once all that was picked is in the draft. */
  done = Promise.resolve();
  #editor;
  /** @type {(() => void) | undefined} */
  #takeBack;
  /** @type {{ isMeant: boolean } | undefined} */
  #last;

  /** @param {Editor} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** @param {Pick} pick */
  take(pick) {
    const { cursor, isReadOnly } = this.#editor;
    const { field } = cursor;
    if (pick === "back") {
      if (this.#last) this.#last.isMeant = false;
      this.#takeBack?.();
      this.forget();
    } else if (field?.set && !isReadOnly) {
      const intent = { isMeant: true };
      this.#last = intent;
      this.done = this.done.then(() => this.#fill(field, pick, intent));
    }
  }

  /** A new press has begun, so a double click is no longer about the last pick. */
  forget() {
    this.#takeBack = undefined;
    this.#last = undefined;
  }

  /** @type {(field: Field, words: Exclude<Pick, "back">, intent: { isMeant: boolean }) => Promise<void>} */
  async #fill(field, words, intent) {
    const { draft, cursor, viewer, form } = this.#editor;
    const before = draft.get(field.path);
    const answer = await api.read(draft.id, field.path, words).catch((/** @type {Error} */ error) => error);
    const isGone = form.nearest(field.path).path.length < field.path.length;
    // What was typed meanwhile is newer.
    if (!intent.isMeant || isGone || !same(before, draft.get(field.path))) return;
    if (answer instanceof Error) return viewer.hint(answer.message, true);
    field.set?.(parse(answer.json));
    const isStillThere = cursor.field === form.nearest(field.path);
    getSelection()?.removeAllRanges();
    this.#editor.redraw(isStillThere ? field.path : undefined, true);
    this.#editor.hint();
    if (intent !== this.#last) return;
    this.#takeBack = () => {
      field.set?.(before);
      this.#editor.redraw();
    };
  }
}
