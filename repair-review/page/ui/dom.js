// Builds elements. Strings only ever become text nodes and attribute values, never markup.

import { visible } from "./visible.js";

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * An attribute that is false or nullish is left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value != null) element.setAttribute(name, value === true ? "" : visible(String(value)));
  }
  return fill(element, children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  const content = new DocumentFragment();
  for (const child of children) if (child) content.append(typeof child === "string" ? visible(child) : child);
  parent.replaceChildren(content);
  return parent;
}

/**
 * Sets the text of a live region, unless a screen reader would only repeat it.
 * @type {(element: Element, text: string) => void}
 */
export function say(element, text) {
  if (element.textContent !== visible(text)) fill(element, [text]);
}

/**
 * A button that a double click presses once. The second click would hit whatever took its place.
 * @param {Child | Child[]} content
 * @param {() => unknown} act
 * @param {Attributes} attributes
 */
export function button(content, act, attributes = {}) {
  const element = h("button", { type: "button", ...attributes }, ...[content].flat());
  element.onclick = ({ detail }) => {
    if (detail < 2) act();
  };
  return element;
}

/**
 * A button that shows one of the style sheet's icons.
 * @param {"remove" | "insert" | "calendar" | "null" | "larger" | "smaller" | "turn"} icon
 * @param {string} label
 * @param {() => unknown} act
 */
export const iconButton = (icon, label, act) =>
  button("", act, { class: `icon ${icon}`, "aria-label": label, title: label });

/** @param {string} keys As the eye needs them. Screen readers get `aria-keyshortcuts`. */
export const keyHint = (keys) => h("kbd", { "aria-hidden": "true" }, keys);

/** @param {string} id That of an element in index.html. */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let ids = 0;

export const newId = () => `id-${++ids}`;
