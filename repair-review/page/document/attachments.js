// The parts of a document that the server could not make into pages.

import { partAddress } from "../api.js";
import { h } from "../ui/dom.js";

/** @import { Attachment } from "../wire.js" */

/** @type {(id: string, attachment: Attachment) => HTMLElement} */
export function attachmentOf(id, { part, media_type }) {
  const [src, name] = [partAddress(id, part), `Part ${part + 1} of the document`];
  if (media_type === "application/pdf") {
    return h("iframe", { class: "attachment", src: `${src}#navpanes=0&view=FitH`, title: `${name}, a PDF` });
  }
  if (media_type) return h("img", { class: "attachment", src, alt: `${name}, an image` });
  return h(
    "p",
    { class: "banner" },
    `${name} is of a type that is not safe to show. `,
    h("a", { href: src }, "Download it"),
  );
}
