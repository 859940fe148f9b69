// The record as a form, laid out by its schema.

import { Figure, stringify } from "../record/json.js";
import { isRow, keyOf, newRowOf, parentOf, startsWith } from "../record/path.js";
import { ANY, armOf, blank, canShow, constantOf, isLeaf, nameOf } from "../record/shape.js";
import { ask } from "../ui/dialog.js";
import { button, fill, h, iconButton, newId } from "../ui/dom.js";
import { spoken } from "../ui/words.js";
import { control } from "./controls.js";
import { fullLabelOf, helpOf, labelOf } from "./labels.js";
import { fitsOnLine, membersOf, widthOf } from "./members.js";

/** @import { Draft } from "../record/draft.js" */
/** @import { Value } from "../record/json.js" */
/** @import { Shape } from "../record/shape.js" */
/** @import { Child } from "../ui/dom.js" */
/** @import { Path } from "../wire.js" */
/** @import { Control } from "./controls.js" */
/** @import { Member } from "./members.js" */

/**
 * @typedef {object} Field
 * @property {Path} path
 * @property {HTMLElement} element It has the focus while the field is selected and not typed in.
 * @property {HTMLElement} notes
 * @property {Control["input"]} [input]
 * @property {(value: Value | undefined) => void} [set] Only a field for a single value has it.
 * @typedef {object} FormOptions
 * @property {Path[]} doubtful The fields that hold these come first, and stay there while they are edited.
 * @property {boolean} isReadOnly
 * @property {boolean} hasLocale
 * @property {(path: Path, mayType: boolean) => void} onReshape Called for a change that the inputs do not show.
 */

/** A longer label stands above its input. */
const SHORT_LABEL = 32;
/** So many fit on a line at any width. */
const FEW_COLUMNS = 3;

export class Form {
  element = h("div", { class: "form" });
  /** @type {Map<string, Field>} By path, in the order on the page. */
  fields = new Map();
  #shape;
  #draft;
  #options;

  /**
   * @param {Shape} shape
   * @param {Draft} draft
   * @param {FormOptions} options
   */
  constructor(shape, draft, options) {
    this.#shape = shape;
    this.#draft = draft;
    this.#options = options;
  }

  draw() {
    this.fields.clear();
    fill(this.element, [this.#field(this.#shape, [])]);
    if (!this.#options.isReadOnly) return;
    for (const tool of this.element.querySelectorAll("button")) tool.remove();
    for (const { input } of this.fields.values()) {
      input?.setAttribute(input instanceof HTMLSelectElement ? "disabled" : "readonly", "");
    }
  }

  /**
   * The field at a path, or else the nearest above it.
   * @param {Path} path
   * @returns {Field}
   */
  nearest(path) {
    return this.fields.get(keyOf(path)) ?? this.nearest(parentOf(path));
  }

  /**
   * The fields with an input, at or below a path.
   * @param {Path} path
   */
  inputs(path = []) {
    return [...this.fields.values()].filter((field) => field.input && startsWith(field.path, path));
  }

  /** @type {(path: Path, value: Value | undefined) => void} */
  #replace(path, value) {
    this.#draft.set(path, value);
    this.#options.onReshape(path, value !== undefined);
  }

  /** @type {(list: Path, before: number | null, shape: Shape) => void} */
  #insert(list, before, shape) {
    const path = newRowOf(list);
    this.#draft.edit({ op: "insert", path, before, json: stringify(blank(shape)) });
    this.#options.onReshape(path, true);
  }

  /** @type {(shape: Shape, path: Path, isRemovable?: boolean) => HTMLElement} */
  #field(shape, path, isRemovable) {
    const tools = isRemovable && this.#toolsOf(shape, path);
    if (!canShow(shape, this.#draft.get(path))) {
      const anew = button("Start over", () => this.#replace(path, blank(shape)), { class: "link" });
      return this.#single(ANY, path, [anew, tools]);
    }
    const isSingle = isLeaf(shape) || shape.kind === "any";
    return isSingle ? this.#single(shape, path, [tools]) : this.#group(shape, path, tools);
  }

  /** @type {(shape: Shape, path: Path) => HTMLElement} */
  #toolsOf(shape, path) {
    const name = fullLabelOf(path, this.#draft);
    const insert = () => this.#insert(parentOf(path), Number(path.at(-1)), shape);
    return h(
      "span",
      { class: "tools" },
      isRow(path) && iconButton("insert", `Add a row above ${name}`, insert),
      iconButton("remove", `Remove ${name}`, () => this.#replace(path, undefined)),
    );
  }

  /** @type {(shape: Shape, path: Path, tools: Child[]) => HTMLElement} */
  #single(shape, path, tools) {
    const [name, label] = [fullLabelOf(path, this.#draft), labelOf(path, this.#draft)];
    // An emptied field is left out, so that its default applies. A row or an entry has its own button for that.
    const staysIfEmpty = isRow(path) || path.length === 0 || tools.some(Boolean);
    /** @param {Value | undefined} value */
    const set = (value) => this.#draft.set(path, value ?? (staysIfEmpty ? null : undefined));
    const own = control(shape, this.#draft.get(path), set, { name, hasLocale: this.#options.hasLocale });
    const notes = h("div", { class: "notes", id: newId() });
    const help = h("p", { class: "help", id: newId() }, helpOf(shape, label));
    Object.assign(own.input, { id: newId(), ariaLabel: name });
    own.input.setAttribute("aria-describedby", `${notes.id} ${help.id}`);
    const element = fill(frame(label.length > SHORT_LABEL ? "field long" : "field", name, notes), [
      h("label", { for: own.input.id }, label),
      h("div", { class: "control" }, own.input, ...own.tools, ...tools),
      help,
      notes,
    ]);
    this.fields.set(keyOf(path), { path, element, notes, input: own.input, set });
    return element;
  }

  /** @type {(shape: Shape, path: Path, tools: Child) => HTMLElement} */
  #group(shape, path, tools) {
    const [name, label] = [fullLabelOf(path, this.#draft), labelOf(path, this.#draft)];
    const value = this.#draft.get(path);
    const notes = h("div", { class: "notes", id: newId() });
    const element = frame("group", name, notes);
    this.fields.set(keyOf(path), { path, element, notes });

    const isFolded = shape.nullable && value == null && shape.kind !== "union";
    const members = isFolded ? [] : membersOf(shape, value);
    if (isRow(path) && !shape.nullable && fitsOnLine(shape, members, value)) {
      return this.#line(members, path, tools);
    }

    /** @type {(text: string, next: Value) => HTMLElement} */
    const turn = (text, next) =>
      button(text, () => this.#replace(path, next), { class: "link", "aria-label": `${name}: ${text}` });
    const toggle = isFolded ? turn("Fill in", blank(shape)) : shape.nullable && value != null && turn("Clear", null);
    const state = isFolded && h("span", { class: "quiet" }, "No value");
    const header = path.length > 0 && h("header", {}, h("b", {}, label), state, toggle, tools);
    const help = path.length > 0 && h("p", { class: "help" }, helpOf(shape, label));
    const body = isFolded ? [] : this.#body(shape, path);
    // A list's notes come and go with its rows, and would move them if they stood above.
    return fill(element, shape.kind === "list" ? [header, help, ...body, notes] : [header, help, notes, ...body]);
  }

  /**
   * A row on one line. Its cells are too narrow for their notes, which run below them all.
   * @type {(members: Member[], path: Path, tools: Child) => HTMLElement}
   */
  #line(members, path, tools) {
    const { element, notes } = this.nearest(path);
    const cells = this.#members(members, path);
    const cellNotes = members.map(({ step }) => {
      const cell = this.nearest([...path, step]);
      cell.notes.dataset.of = labelOf(cell.path, this.#draft);
      return cell.notes;
    });
    element.classList.add("line");
    element.classList.toggle("wide", members.length > FEW_COLUMNS);
    element.style.setProperty("--columns", members.map(widthOf).join(" "));
    return fill(element, [...cells, tools, ...cellNotes, notes]);
  }

  /** @type {(shape: Shape, path: Path) => Child[]} */
  #body(shape, path) {
    if (shape.kind === "union") return this.#variant(shape.arms, path);
    const members = this.#members(membersOf(shape, this.#draft.get(path)), path);
    /** @type {(text: string, add: () => unknown) => HTMLElement} */
    const adder = (text, add) =>
      button(text, add, { class: "link add", "aria-label": `${fullLabelOf(path, this.#draft)}: ${text}` });
    if (shape.kind === "list") return [...members, adder("Add a row", () => this.#insert(path, null, shape.item()))];
    const rest = shape.kind === "record" && shape.rest();
    return [...members, rest && adder("Add an entry", () => this.#addEntry(rest, path))];
  }

  /** @type {(shape: Shape, path: Path) => Promise<void>} */
  async #addEntry(shape, path) {
    const title = `Add to ${fullLabelOf(path, this.#draft)}`;
    const key = await ask({ title, label: "The entry's name", action: "Add" });
    if (key) this.#replace([...path, key], this.#draft.get([...path, key]) ?? blank(shape));
  }

  /** @type {(arms: Shape[], path: Path) => Child[]} */
  #variant(arms, path) {
    const arm = armOf(arms, this.#draft.get(path));
    const options = ["No value", ...arms.map((one) => spoken(nameOf(one)))].map((name) => h("option", {}, name));
    const input = h("select", { id: newId(), "aria-label": `${fullLabelOf(path, this.#draft)}: kind` }, ...options);
    input.selectedIndex = arm ? arms.indexOf(arm) + 1 : 0;
    input.onchange = () => {
      const chosen = arms[input.selectedIndex - 1];
      this.#replace(path, chosen ? (blank(chosen) ?? (chosen.kind === "number" ? new Figure("0") : "")) : null);
    };
    this.nearest(path).input = input;
    const label = h("label", { for: input.id }, "Kind");
    const kind = h("div", { class: "field" }, label, h("div", { class: "control" }, input));
    if (!arm || constantOf(arm) !== undefined) return [kind];
    return [kind, ...(isLeaf(arm) || arm.kind === "any" ? [this.#single(arm, path, [])] : this.#body(arm, path))];
  }

  /** @type {(members: Member[], path: Path) => Child[]} */
  #members(members, path) {
    /** @param {Member} member */
    const draw = ({ step, shape, isRemovable }) => this.#field(shape, [...path, step], isRemovable);
    /** @param {Member} member */
    const rank = ({ step }) => this.#options.doubtful.findIndex(([first]) => first === step);
    const first = members.filter((member) => path.length === 0 && typeof member.step === "string" && rank(member) >= 0);
    if (first.length === 0) return members.map(draw);
    const others = members.filter((member) => !first.includes(member));
    first.sort((a, b) => rank(a) - rank(b));
    return [
      h("section", { class: "first" }, h("h2", {}, "Look at these first"), ...first.map(draw)),
      others.length > 0 && h("section", {}, h("h2", {}, "The other values"), ...others.map(draw)),
    ];
  }
}

/** @type {(style: string, name: string, notes: HTMLElement) => HTMLElement} */
const frame = (style, name, notes) =>
  h("div", { class: style, role: "group", tabindex: -1, "aria-label": name, "aria-describedby": notes.id });
