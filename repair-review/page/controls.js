// The inputs for single values.

import { h, iconButton, newId } from "./dom.js";
import { Figure, parse, same, stringify } from "./json.js";
import { spoken, valueName } from "./words.js";

/** @import { Value } from "./json.js" */
/** @import { Shape } from "./shape.js" */

/**
 * @typedef {object} Control
 * @property {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} input
 * @property {HTMLElement[]} tools What stands beside the input.
 * @property {(text: string) => void} take Enters a text, as if it were typed.
 * @typedef {(value: Value) => void} Setter
 */

const LONG_TEXT = 60;

/**
 * @param {Shape} shape
 * @param {Value | undefined} value
 * @param {Setter} set
 * @param {string} name
 * @returns {Control}
 */
export function control(shape, value, set, name) {
  if (shape.kind === "choice") return choice(shape.values, value, set);
  if (shape.kind === "number") return number(value, set);
  if (shape.kind !== "text") return json(value, set);
  return shape.format === "date" ? date(value, set, name) : text(shape.examples, value, set, name);
}

/**
 * An emptied input has no value, so that a required field is not passed as an empty text.
 * @param {string} shown
 * @param {(text: string) => Value} read
 * @param {Setter} set
 * @returns {Control & { input: HTMLInputElement | HTMLTextAreaElement }}
 */
function typed(shown, read, set) {
  const tag = shown.length > LONG_TEXT || /[\r\n]/.test(shown) ? "textarea" : "input";
  const input = h(tag, { dir: "auto", autocomplete: "off", spellcheck: "false", placeholder: "No value" });
  input.value = shown;
  input.addEventListener("input", () => set(input.value.trim() ? read(input.value) : null));
  /** @param {string} text */
  const take = (text) => {
    input.value = text;
    input.dispatchEvent(new Event("input"));
  };
  return { input, tools: [], take };
}

/** @param {Value | undefined} value */
const written = (value) => (value == null ? "" : typeof value === "string" ? value : stringify(value));

/** @type {(examples: string[], value: Value | undefined, set: Setter, name: string) => Control} */
function text(examples, value, set, name) {
  /** @param {Value | undefined} now */
  const show = (now) => {
    field.input.placeholder = now === "" ? "Empty text" : "No value";
    toggle.ariaPressed = String(now == null);
  };
  /** @type {Setter} */
  const change = (now) => {
    show(now);
    set(now);
  };
  const field = typed(written(value), (text) => text, change);
  const toggle = iconButton("null", `${name}: no value`, () => {
    field.input.value = "";
    change(toggle.ariaPressed === "true" ? "" : null);
  });
  show(value);
  const list = h("datalist", { id: newId() }, ...examples.map((example) => h("option", { value: example })));
  if (examples.length) field.input.setAttribute("list", list.id);
  return { ...field, tools: [toggle, list] };
}

/**
 * What is no JSON number, such as `1,420.00`, goes as a text, and the server reads it.
 * @type {(value: Value | undefined, set: Setter) => Control}
 */
function number(value, set) {
  const field = typed(written(value), (text) => (Figure.fits(text.trim()) ? new Figure(text.trim()) : text), set);
  field.input.classList.add("number");
  return field;
}

/**
 * A text input, since a date input can hold neither a wrong date nor a printed one.
 * @type {(value: Value | undefined, set: Setter, name: string) => Control}
 */
function date(value, set, name) {
  const field = typed(written(value), (text) => text.trim(), set);
  field.input.placeholder = "YYYY-MM-DD";
  const picker = h("input", { type: "date", class: "picker", tabindex: -1, "aria-hidden": "true" });
  picker.onchange = () => field.take(picker.value);
  const open = iconButton("calendar", `${name}: pick a date`, () => {
    picker.value = field.input.value;
    picker.showPicker();
  });
  return { ...field, tools: [open, picker] };
}

/** @type {(allowed: Value[], value: Value | undefined, set: Setter) => Control} */
function choice(allowed, value, set) {
  const isOther = value != null && !allowed.some((one) => same(one, value));
  const values = [null, ...allowed, ...(isOther ? [value] : [])];
  const names = values.map((one) => (one === null ? spoken(valueName(one)) : valueName(one)));
  if (isOther) names[names.length - 1] += " (not allowed)";
  const input = h("select", {}, ...names.map((name) => h("option", {}, name)));
  input.selectedIndex = values.findIndex((one) => same(one, value));
  input.onchange = () => set(values[input.selectedIndex]);
  /** @param {string} text */
  const take = (text) => {
    const index = names.findIndex((name) => name.toLowerCase() === text.toLowerCase());
    if (index >= 0) set(values[(input.selectedIndex = index)]);
  };
  return { input, tools: [], take };
}

/**
 * For a value of any type, or of one that its field cannot show. What is no JSON is a text.
 * @type {(value: Value | undefined, set: Setter) => Control}
 */
function json(value, set) {
  /** @param {string} text */
  const read = (text) => {
    try {
      return parse(text);
    } catch {
      return text;
    }
  };
  const field = typed(value == null ? "" : stringify(value), read, set);
  field.input.classList.add("json");
  return field;
}
