// What the page tells and asks the reviewer.

import { button, byId, fill, h, newId } from "./dom.js";

/** @import { Queue } from "./api.js" */
/** @import { Child } from "./dom.js" */

const TOAST_MS = 7000;

let toastTimer = 0;

/** @param {...Child} content */
export function tell(...content) {
  clearTimeout(toastTimer);
  fill(byId("toast"), [h("p", {}, ...content)]);
  toastTimer = setTimeout(() => fill(byId("toast"), []), TOAST_MS);
}

/**
 * Stays until it is clicked or something else is told.
 * @param {unknown} error
 */
export function complain(error) {
  clearTimeout(toastTimer);
  const message = error instanceof Error ? error.message : String(error);
  const close = button("Close", () => fill(byId("toast"), []));
  fill(byId("toast"), [h("p", { class: "problem" }, h("span", {}, message), close)]);
}

/** @param {Queue} queue */
export function showProgress({ waiting, troubles }) {
  byId("waiting").textContent = `${waiting.toLocaleString("en")} waiting`;
  const text = troubles.join("\n");
  if (byId("trouble").textContent !== text) byId("trouble").textContent = text;
}

/**
 * Asks for a line of text. There is none if the reviewer cancels.
 * @param {{ title: string, label: string, action: string, value?: string }} question
 * @returns {Promise<string | undefined>}
 */
export function ask({ title, label, action, value }) {
  const id = newId();
  const input = h("input", { required: true, pattern: ".*\\S.*", dir: "auto", autofocus: true, value });
  const cancel = button("Cancel", () => dialog.close());
  const actions = h("footer", {}, cancel, h("button", { class: "primary", value: "yes" }, action));
  const form = h("form", { method: "dialog" }, h("label", {}, label, input), actions);
  const dialog = h("dialog", { "aria-labelledby": id }, h("h2", { id }, title), form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue ? input.value.trim() : undefined);
    };
  });
}
