// The one message at the foot of the page.

import { button, byId, fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

const SHOWN_MS = 8000;

let timer = 0;

export function hush() {
  clearTimeout(timer);
  fill(byId("toast"), []);
}

/** @param {...Child} content */
export function tell(...content) {
  hush();
  fill(byId("toast"), [h("p", {}, ...content)]);
  timer = setTimeout(hush, SHOWN_MS);
}

/**
 * Stays until it is closed, or something else is told or shown.
 * @param {unknown} error
 */
export function complain(error) {
  hush();
  const message = error instanceof Error ? error.message : String(error);
  fill(byId("toast"), [h("p", { class: "problem" }, h("span", {}, message), button("Close", hush))]);
}
