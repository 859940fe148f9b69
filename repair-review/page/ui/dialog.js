// Questions to the reviewer.

import { button, h, newId } from "./dom.js";

/** @import { Child } from "./dom.js" */

/**
 * Asks for a line of text. There is none if the reviewer cancels.
 * @param {{ title: string, label: string, action: string, value?: string }} question
 */
export async function ask({ title, label, action, value }) {
  const input = h("input", { required: true, pattern: ".*\\S.*", dir: "auto", autofocus: true, value });
  return (await confirmed(title, action, h("label", {}, label, input))) ? input.value.trim() : undefined;
}

/** @type {(title: string, action: string, body?: Child) => Promise<boolean>} */
export function confirmed(title, action, body) {
  const id = newId();
  const cancel = button("Cancel", () => dialog.close());
  const actions = h("footer", {}, cancel, h("button", { class: "primary", value: "yes" }, action));
  const form = h("form", { method: "dialog" }, body, actions);
  const dialog = h("dialog", { class: "question", "aria-labelledby": id }, h("h2", { id }, title), form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** Cancels what was asked about a view that is no longer shown. */
export function closeQuestions() {
  for (const dialog of document.querySelectorAll("dialog")) if (dialog.matches(".question")) dialog.close();
}
