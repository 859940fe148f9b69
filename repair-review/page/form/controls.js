// The inputs for single values.

import { Figure, parse, same, stringify } from "../record/json.js";
import { h, iconButton, newId } from "../ui/dom.js";
import { unmarked, visible } from "../ui/visible.js";
import { spoken, valueName } from "../ui/words.js";

/** @import { Value } from "../record/json.js" */
/** @import { Shape } from "../record/shape.js" */

/**
 * @typedef {object} Control
 * @property {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} input
 * @property {HTMLElement[]} tools What stands beside the input.
 * @typedef {(value: Value) => void} Setter
 */

const LONG_TEXT = 60;

/**
 * Whether a figure would be a thousand times as large where points group thousands.
 * @param {string} text
 */
export const mayGroupThousands = (text) => /^-?[1-9]\d{0,2}\.\d{3}$/.test(text);

/**
 * @param {Shape} shape
 * @param {Value | undefined} value
 * @param {Setter} set
 * @param {{ name: string, hasLocale: boolean }} about The field's name, and whether the document states its locale.
 * @returns {Control}
 */
export function control(shape, value, set, { name, hasLocale }) {
  if (shape.kind === "choice") return choice(shape.values, value, set);
  if (shape.kind === "number") return number(value, set, hasLocale);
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
  input.value = visible(shown);
  input.addEventListener("input", () => set(input.value.trim() ? read(unmarked(input.value)) : null));
  return { input, tools: [] };
}

/** @param {Value | undefined} value */
const written = (value) => (value == null ? "" : typeof value === "string" ? value : stringify(value));

/** @type {(examples: string[], value: Value | undefined, set: Setter, name: string) => Control} */
function text(examples, value, set, name) {
  /** @param {Value | undefined} now */
  const show = (now) => {
    field.input.placeholder = now === "" ? "Empty text" : "No value";
    toggle.ariaPressed = String(now == null);
    toggle.hidden = Boolean(now);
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
 * What is no JSON number, such as `1,420.00`, goes as a text, which the server reads in the document's locale.
 * @type {(value: Value | undefined, set: Setter, hasLocale: boolean) => Control}
 */
function number(value, set, hasLocale) {
  /** @param {string} text */
  const read = (text) => (Figure.fits(text) && !(hasLocale && mayGroupThousands(text)) ? new Figure(text) : text);
  const field = typed(written(value), (text) => read(text.trim()), set);
  field.input.classList.add("number");
  return field;
}

/**
 * A text input, since a date input can hold neither a wrong date nor a printed one.
 * @type {(value: Value | undefined, set: Setter, name: string) => Control}
 */
function date(value, set, name) {
  const field = typed(written(value), (text) => text.trim(), set);
  const picker = h("input", { type: "date", class: "picker", tabindex: -1, "aria-hidden": "true" });
  picker.onchange = () => {
    field.input.value = picker.value;
    set(picker.value || null);
  };
  const open = iconButton("calendar", `${name}: pick a date`, () => {
    picker.value = field.input.value;
    picker.showPicker();
  });
  open.tabIndex = -1; // The keyboard types the date.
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
  return { input, tools: [] };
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
