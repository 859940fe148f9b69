// Builds a page's text, tables and headings. Each text node knows where it stands in the document.

import { h } from "../ui/dom.js";
import { splitAtUnseen } from "../ui/visible.js";

/** @import { Run, Span, TextNode } from "../wire.js" */

/** @typedef {Span & { node: Text }} Leaf */

/** A line with a gap or a rule in it is a part of a table. */
const HAS_COLUMNS = /\S {2,}\S|\t|[|│]|^ {8}/;
const AMOUNT = /^[^\p{L}\d]*\d[^\p{L}]*$/u;
/** The page's own headings are above those of a document. */
const HEADING = /^h([1-6])$/;

export class Flow {
  /** @type {Leaf[]} In the order on the page. */
  leaves = [];
  /** The length of the longest line that must not wrap. */
  columns = 0;

  /** @param {TextNode[]} nodes */
  constructor(nodes) {
    this.element = h("div", { class: "flow" });
    for (const node of nodes) this.#add(node, this.element);
  }

  /** @type {(node: TextNode, parent: HTMLElement) => void} */
  #add(node, parent) {
    if (!("tag" in node)) return this.#addRun(node, parent);
    const { tag, children, colspan, rowspan } = node;
    const [, level] = tag.match(HEADING) ?? [];
    const element = level ? h("p", { class: `heading level-${level}` }) : h(tag, { colspan, rowspan });
    if (!["table", "tr", "br", "hr", "pre"].includes(tag)) element.dir = "auto";
    const [only] = children;
    if (tag === "pre" && children.length === 1 && !("tag" in only) && isExact(only)) this.#addLines(only, element);
    else for (const child of children) this.#add(child, element);
    if (tag === "td" && AMOUNT.test(element.textContent ?? "")) element.className = "amount";
    parent.append(element);
  }

  /**
   * Prose wraps, and a line with columns never does.
   * @type {(run: Run, parent: HTMLElement) => void}
   */
  #addLines({ text, start }, parent) {
    /** @type {(Run & { hasColumns: boolean })[]} */
    const blocks = [];
    for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
      const [last, hasColumns] = [blocks.at(-1), HAS_COLUMNS.test(line)];
      if (hasColumns) this.columns = Math.max(this.columns, line.trimEnd().length);
      const end = start + index + line.length;
      if (last?.hasColumns === hasColumns) Object.assign(last, { text: last.text + line, end });
      else blocks.push({ text: line, start: start + index, end, hasColumns });
    }
    for (const block of blocks) {
      this.#addRun(block, parent.appendChild(h("span", { class: block.hasColumns ? "columns" : "prose" })));
    }
  }

  /** @type {(run: Run, parent: HTMLElement) => void} */
  #addRun(run, parent) {
    let start = run.start;
    splitAtUnseen(run.text).forEach((text, index) => {
      if (!text) return;
      const end = isExact(run) ? start + text.length : run.end;
      const holder = h("span", { class: index % 2 === 1 && "unseen" }, text);
      this.leaves.push({ start, end, node: /** @type {Text} */ (holder.firstChild) });
      parent.append(holder);
      if (isExact(run)) start = end;
    });
  }
}

/** @param {Run} run */
const isExact = ({ text, start, end }) => text.length === end - start;
