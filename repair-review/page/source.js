// The document: its images and PDFs, and its text with the evidence marked.

import { partAddress } from "./api.js";
import { fill, h } from "./dom.js";
import { startsWith } from "./json.js";

/** @import { Attachment, Letter, Segment } from "./api.js" */
/** @import { Path } from "./json.js" */

export class Source {
  // The server has cut the text, and marks are plain inline elements, so no word moves.
  #text = h("pre", { class: "text", dir: "auto", tabindex: 0, role: "region", "aria-label": "The document's text" });
  /** @type {Map<HTMLElement, Path[]>} */
  #marks = new Map();
  #drawn = "";
  /** Settled while no selection is being made. */
  #drag = Promise.resolve();
  /** @type {Path | undefined} */
  #current;

  /**
   * @param {Letter} letter
   * @param {() => void} onSelect Called when the mouse has ended a selection, which may be empty.
   */
  constructor({ id, attachments, checked }, onSelect) {
    const files = attachments.length > 0 && h("div", { class: "files" }, ...attachments.map((one) => file(id, one)));
    this.hasText = checked.segments.length > 0;
    this.element = h("div", { class: "source" }, files, this.hasText && this.#text);

    this.#text.onmousedown = ({ button }) => {
      if (button !== 0) return;
      // A drag may end outside the text, or turn into a drag and drop.
      this.#drag = new Promise((resolve) => {
        for (const end of ["mouseup", "dragend"]) addEventListener(end, resolve, { once: true });
      }).then(onSelect);
    };
  }

  /** The selected words of the text, on one line. */
  selected() {
    const selection = getSelection();
    const isInside =
      this.#text.contains(selection?.anchorNode ?? null) && this.#text.contains(selection?.focusNode ?? null);
    return isInside ? String(selection).replace(/\s+/g, " ").trim() : "";
  }

  /** @param {Segment[]} segments */
  async draw(segments) {
    await this.#drag; // New nodes would end the selection.
    const drawn = JSON.stringify(segments);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#marks.clear();
    const pieces = segments.map(({ text, paths }) => {
      if (!paths) return text;
      const mark = h("mark", {}, text);
      this.#marks.set(mark, paths);
      return mark;
    });
    fill(this.#text, pieces);
    this.show(this.#current);
  }

  /**
   * Highlights the evidence of a value, and scrolls to it.
   * @param {Path | undefined} path
   */
  show(path) {
    this.#current = path;
    for (const [mark, paths] of this.#marks) {
      mark.classList.toggle("current", !!path?.length && paths.some((one) => startsWith(one, path)));
    }
    this.#text.querySelector(".current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

/** @type {(id: string, attachment: Attachment) => HTMLElement} */
function file(id, { part, media_type }) {
  const [src, name] = [partAddress(id, part), `Part ${part + 1} of the document`];
  if (media_type === "application/pdf")
    return h("iframe", { src: `${src}#navpanes=0&view=FitH`, title: `${name}, a PDF` });
  if (!media_type)
    return h("p", {}, `${name} is of a type that is not safe to show. `, h("a", { href: src }, "Download it"));
  const image = h("img", { src, alt: `${name}, an image` });
  return h("a", { href: src, target: "_blank", title: "Open at full size" }, image);
}
