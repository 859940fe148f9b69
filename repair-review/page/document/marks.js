// The boxes that are drawn over a page.

import { h } from "../ui/dom.js";

/** @import { Box, Place } from "../wire.js" */

/**
 * @typedef {object} Mark
 * @property {"value" | "option" | "current"} kind
 * @property {Place} place
 * @property {number} [key] The key that takes it into the record.
 */

/**
 * @param {Box} box
 * @param {string} style
 * @param {number} [key]
 */
export function boxElement([left, top, right, bottom], style, key) {
  const element = h("div", { class: `box ${style}`, "data-key": key });
  element.style.inset = [top, 1 - right, 1 - bottom, left].map((fraction) => `${fraction * 100}%`).join(" ");
  return element;
}

/** @type {(marks: Mark[], boxesOf: (place: Place) => Box[]) => HTMLElement[]} */
export const boxElements = (marks, boxesOf) =>
  marks.flatMap(({ kind, place, key }) =>
    boxesOf(place).map((box, index) => boxElement(box, kind, index === 0 ? key : undefined)),
  );
