// The record as a form, laid out by its schema.

import { control } from "./controls.js";
import { button, fill, h, iconButton, newId } from "./dom.js";
import { Figure, isScalar, keyOf, startsWith } from "./json.js";
import { ask } from "./messages.js";
import { ANY, armOf, blank, canShow, constantOf, isLeaf, nameOf } from "./shape.js";
import { pathName, spoken } from "./words.js";

/** @import { Control } from "./controls.js" */
/** @import { Child } from "./dom.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Path, Value } from "./json.js" */
/** @import { Shape } from "./shape.js" */

/**
 * @typedef {{ path: Path, element: HTMLElement, notes: HTMLElement, control?: Control }} Field
 * @typedef {{ step: string | number, shape: Shape, isRemovable?: boolean }} Member
 */

/** A row with more values than this does not fit on a line. */
const MOST_COLUMNS = 5;

export class Form {
  element = h("div", { class: "form" });
  /** @type {Map<string, Field>} By path, in the order on the page. */
  fields = new Map();
  #shape;
  #draft;
  #doubtful;
  #onDraw;

  /**
   * @param {Shape} shape
   * @param {Draft} draft
   * @param {Path[]} doubtful The fields that hold these come first, and stay there while they are edited.
   * @param {(focus?: Path) => void} onDraw
   */
  constructor(shape, draft, doubtful, onDraw) {
    this.#shape = shape;
    this.#draft = draft;
    this.#doubtful = doubtful;
    this.#onDraw = onDraw;
  }

  /** @param {Path} [focus] */
  draw(focus) {
    this.fields.clear();
    fill(this.element, [this.#field(this.#shape, [])]);
    this.#onDraw(focus);
  }

  /**
   * The field at a path, or else the nearest above it.
   * @param {Path} path
   * @returns {Field}
   */
  nearest(path) {
    return this.fields.get(keyOf(path)) ?? this.nearest(path.slice(0, -1));
  }

  /**
   * The fields with an input, at or below a path.
   * @param {Path} path
   */
  inputs(path = []) {
    return [...this.fields.values()].filter((field) => field.control && startsWith(field.path, path));
  }

  /**
   * Makes a change that the inputs do not show by themselves.
   * @param {Path} path
   * @param {Value | undefined} value
   */
  replace(path, value) {
    this.#draft.set(path, value);
    this.draw(path);
  }

  /** @type {(shape: Shape, path: Path, isRemovable?: boolean) => HTMLElement} */
  #field(shape, path, isRemovable) {
    const name = pathName(path);
    const remove = isRemovable && iconButton("remove", `Remove ${name}`, () => this.replace(path, undefined));
    if (!canShow(shape, this.#draft.get(path))) {
      const anew = button("Start over", () => this.replace(path, blank(shape)), { class: "link" });
      return this.#single(ANY, path, [anew, remove]);
    }
    return isLeaf(shape) || shape.kind === "any"
      ? this.#single(shape, path, [remove])
      : this.#group(shape, path, remove);
  }

  /** @type {(shape: Shape, path: Path, tools: Child[]) => HTMLElement} */
  #single(shape, path, tools) {
    const own = control(shape, this.#draft.get(path), (value) => this.#draft.set(path, value), pathName(path));
    const [notes, help] = [h("div", { class: "notes", id: newId(), "data-of": labelOf(path) }), helpOf(shape)];
    own.input.id = newId();
    own.input.ariaLabel = pathName(path);
    own.input.setAttribute("aria-describedby", `${notes.id} ${help.id}`);
    const label = h("label", { for: own.input.id }, labelOf(path));
    const box = h("div", { class: "control" }, own.input, ...own.tools, ...tools);
    const element = h("div", { class: "field" }, label, box, help, notes);
    this.fields.set(keyOf(path), { path, element, notes, control: own });
    return element;
  }

  /** @type {(shape: Shape, path: Path, remove: Child) => HTMLElement} */
  #group(shape, path, remove) {
    const [name, value] = [pathName(path), this.#draft.get(path)];
    const notes = h("div", { class: "notes", id: newId() });
    const element = h("div", { class: "group", role: "group", "aria-label": name, "aria-describedby": notes.id });
    element.tabIndex = -1;
    this.fields.set(keyOf(path), { path, element, notes });

    /** @type {(text: string, next: Value) => HTMLElement} */
    const turn = (text, next) =>
      button(text, () => this.replace(path, next), { class: "link", "aria-label": `${name}: ${text}` });
    const isFolded = shape.nullable && value == null && shape.kind !== "union";
    const toggle = isFolded ? turn("Fill in", blank(shape)) : shape.nullable && value != null && turn("Clear", null);
    const state = isFolded && h("span", { class: "quiet" }, "No value");
    const header = h("header", {}, h("h3", {}, labelOf(path)), state, toggle, remove);

    const members = isFolded ? [] : membersOf(shape, value);
    if (typeof path.at(-1) === "number" && !shape.nullable && fitsOnLine(shape, members, value)) {
      const widths = members.map(({ shape }) => (shape.kind === "text" ? "3fr" : "minmax(5.5rem, 1fr)"));
      element.classList.add("line");
      element.style.gridTemplateColumns = `${widths.join(" ")} auto`;
      return fill(element, [...this.#members(members, path), remove, notes]);
    }
    return fill(element, [header, helpOf(shape), notes, ...(isFolded ? [] : this.#body(shape, path))]);
  }

  /** @type {(shape: Shape, path: Path) => Child[]} */
  #body(shape, path) {
    const value = this.#draft.get(path);
    if (shape.kind === "union") return this.#variant(shape.arms, path);
    const members = this.#members(membersOf(shape, value), path);
    /** @type {(text: string, add: () => unknown) => HTMLElement} */
    const adder = (text, add) => button(text, add, { class: "link add", "aria-label": `${pathName(path)}: ${text}` });
    if (shape.kind === "list") {
      return [...members, adder("Add a row", () => this.replace([...path, members.length], blank(shape.item())))];
    }
    const rest = shape.kind === "record" && shape.rest();
    return [...members, rest && adder("Add an entry", () => this.#addEntry(rest, path))];
  }

  /** @type {(shape: Shape, path: Path) => Promise<void>} */
  async #addEntry(shape, path) {
    const key = await ask({ title: `Add to ${pathName(path)}`, label: "The entry's name", action: "Add" });
    if (key) this.replace([...path, key], this.#draft.get([...path, key]) ?? blank(shape));
  }

  /** @type {(arms: Shape[], path: Path) => Child[]} */
  #variant(arms, path) {
    const arm = armOf(arms, this.#draft.get(path));
    const options = ["No value", ...arms.map((one) => spoken(nameOf(one)))].map((name) => h("option", {}, name));
    const input = h("select", { id: newId(), "aria-label": `${pathName(path)}: kind` }, ...options);
    input.selectedIndex = arm ? arms.indexOf(arm) + 1 : 0;
    input.onchange = () => {
      const chosen = arms[input.selectedIndex - 1];
      this.replace(path, chosen ? (blank(chosen) ?? (chosen.kind === "number" ? new Figure("0") : "")) : null);
    };
    this.nearest(path).control = { input, tools: [], take() {} };
    const label = h("label", { for: input.id }, "Kind");
    const kind = h("div", { class: "field" }, label, h("div", { class: "control" }, input));
    if (!arm || constantOf(arm) !== undefined) return [kind];
    return [kind, ...(isLeaf(arm) || arm.kind === "any" ? [this.#single(arm, path, [])] : this.#body(arm, path))];
  }

  /** @type {(members: Member[], path: Path) => HTMLElement[]} */
  #members(members, path) {
    /** @param {Member} member */
    const draw = ({ step, shape, isRemovable }) => this.#field(shape, [...path, step], isRemovable);
    /** @param {Member} member */
    const rank = ({ step }) => this.#doubtful.findIndex(([first]) => first === step);
    const first = members.filter((member) => path.length === 0 && typeof member.step === "string" && rank(member) >= 0);
    if (first.length === 0) return members.map(draw);
    const others = members.filter((member) => !first.includes(member));
    return [
      h(
        "section",
        { class: "first" },
        h("h2", {}, "Look at these first"),
        ...first.sort((a, b) => rank(a) - rank(b)).map(draw),
      ),
      h("section", { hidden: others.length === 0 }, h("h2", {}, "The other values"), ...others.map(draw)),
    ];
  }
}

/** @type {(shape: Shape, value: Value | undefined) => Member[]} */
function membersOf(shape, value) {
  if (shape.kind === "tuple") return shape.items().map((item, step) => ({ step, shape: item }));
  if (shape.kind === "list") {
    const item = shape.item();
    return Array.isArray(value) ? value.map((_, step) => ({ step, shape: item, isRemovable: true })) : [];
  }
  if (shape.kind !== "record") return [];
  const given = value instanceof Map ? value : new Map();
  const declared = shape.properties().map(({ name, aliases, shape }) => ({
    step: [name, ...aliases].find((spelling) => given.has(spelling)) ?? name,
    shape,
  }));
  const others = [...given.keys()].filter((key) => !declared.some(({ step }) => step === key));
  /** A tag that is right has nothing to edit. */
  const isTag = (/** @type {Member} */ { step, shape }) => given.has(step) && constantOf(shape) === given.get(step);
  return [
    ...declared.filter((member) => !isTag(member)),
    ...others.map((step) => ({ step, shape: shape.rest() ?? ANY, isRemovable: true })),
  ];
}

/** @type {(shape: Shape, members: Member[], value: Value | undefined) => boolean} */
function fitsOnLine(shape, members, value) {
  const isFlat = members.every((member) => isLeaf(member.shape));
  const holdsScalars = !(value instanceof Map) || [...value.values()].every(isScalar);
  return shape.kind === "record" && !shape.rest() && members.length <= MOST_COLUMNS && isFlat && holdsScalars;
}

/** @param {Path} path */
const labelOf = (path) => spoken(pathName(path.slice(-1)));

/**
 * The description, without what only the model is asked for.
 * @param {Shape} shape
 */
function helpOf({ description }) {
  const lines = description.split("\n").filter((line) => !/^(Rule: |Must stand in the source)/.test(line));
  return h("p", { class: "help", id: newId() }, lines.join(" "));
}
