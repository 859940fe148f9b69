// Builds elements. Strings only ever become text nodes and attribute values, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * An attribute that is false or nullish is left out, and `onclick` and the like are listeners.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 * @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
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
  for (const child of children) if (child) content.append(child);
  parent.replaceChildren(content);
  return parent;
}

/**
 * @param {Child} text
 * @param {() => unknown} onclick
 * @param {Parameters<typeof h>[1]} attributes
 */
export const button = (text, onclick, attributes = {}) => h("button", { type: "button", onclick, ...attributes }, text);

/**
 * A button that shows one of the style sheet's icons.
 * @param {"remove" | "calendar" | "null"} icon
 * @param {string} label
 * @param {() => unknown} onclick
 */
export const iconButton = (icon, label, onclick) =>
  button("", onclick, { class: `icon ${icon}`, "aria-label": label, title: label });

/**
 * An element of index.html.
 * @param {string} id
 * @returns {any}
 */
export const byId = (id) => document.getElementById(id);

let ids = 0;

export const newId = () => `id-${++ids}`;
