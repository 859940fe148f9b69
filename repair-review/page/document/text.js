// A page as text. A selection that is dragged is taken, and so is a table's cell that is clicked.

import { fill, h } from "../ui/dom.js";
import { Flow } from "./flow.js";
import { boxElements } from "./marks.js";

/** @import { Box, Span, TextNode } from "../wire.js" */
/** @import { Leaf } from "./flow.js" */
/** @import { Mark } from "./marks.js" */
/** @import { Pick } from "./pages.js" */

export class TextPage {
  #layer = h("div", { class: "layer" });
  /** @type {Mark[]} */
  #marks = [];
  #leaves;
  #onPick;

  /**
   * @param {TextNode[]} nodes
   * @param {(pick: Pick) => void} onPick
   */
  constructor(nodes, onPick) {
    const flow = new Flow(nodes);
    this.#leaves = flow.leaves.toSorted((a, b) => a.start - b.start);
    this.#onPick = onPick;
    this.element = h("div", { class: "text" }, flow.element, this.#layer);
    this.element.style.setProperty("--columns", String(flow.columns || 1));
    // A drag may end outside the page.
    this.element.onmousedown = (press) => {
      if (press.button === 0) addEventListener("mouseup", () => this.#release(press), { once: true });
    };
    new ResizeObserver(() => this.paint(this.#marks)).observe(this.element);
  }

  /** @param {Mark[]} marks */
  paint(marks) {
    this.#marks = marks;
    const frame = this.element.getBoundingClientRect();
    return fill(
      this.#layer,
      boxElements(marks, (place) => this.#boxesOf(place, frame)),
    );
  }

  /** @type {(span: Span, frame: DOMRect) => Box[]} */
  #boxesOf({ start, end }, { x, y, width, height }) {
    const rectangles = this.#leaves
      .slice(
        partitionPoint(this.#leaves, (leaf) => leaf.end <= start),
        partitionPoint(this.#leaves, (leaf) => leaf.start < end),
      )
      .flatMap((leaf) => {
        const range = new Range();
        range.setStart(leaf.node, isExact(leaf) ? Math.max(start - leaf.start, 0) : 0);
        range.setEnd(leaf.node, isExact(leaf) ? Math.min(end, leaf.end) - leaf.start : leaf.node.length);
        return [...range.getClientRects()].filter((rectangle) => rectangle.width > 0);
      });
    return joined(rectangles).map(({ left, top, right, bottom }) => [
      (left - x) / width,
      (top - y) / height,
      (right - x) / width,
      (bottom - y) / height,
    ]);
  }

  /** @param {MouseEvent} press */
  #release({ detail, target }) {
    // A double click is for reading.
    if (detail > 1) return this.#onPick("back");
    const selection = getSelection();
    const cell = target instanceof Element && target.closest("td, th");
    const range = new Range();
    if (selection?.isCollapsed === false) this.#pick(selection.getRangeAt(0));
    else if (cell && !cell.querySelector("table, p, div")) {
      range.selectNodeContents(cell);
      this.#pick(range);
    }
  }

  /** @param {Range} range */
  #pick(range) {
    const touched = this.#leaves.filter(({ node }) => range.intersectsNode(node));
    const [first, last] = [touched[0], touched.at(-1)];
    if (!first || !last || !range.toString().trim()) return;
    const start = first.start + (isExact(first) && first.node === range.startContainer ? range.startOffset : 0);
    const end = isExact(last) && last.node === range.endContainer ? last.start + range.endOffset : last.end;
    this.#onPick({ start, end });
  }
}

/** @param {Leaf} leaf */
const isExact = ({ node, start, end }) => node.length === end - start;

/**
 * How many leaves at the start pass the test. A sheet has thousands of them, and as many boxes.
 * @type {(leaves: Leaf[], test: (leaf: Leaf) => boolean) => number}
 */
function partitionPoint(leaves, test) {
  let [low, high] = [0, leaves.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(leaves[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * One rectangle for the pieces that follow each other on a line.
 * @param {DOMRect[]} rectangles
 */
function joined(rectangles) {
  /** @type {{ left: number, top: number, right: number, bottom: number }[]} */
  const lines = [];
  for (const { left, top, right, bottom } of rectangles) {
    const [last, middle] = [lines.at(-1), (top + bottom) / 2];
    if (last && last.top < middle && middle < last.bottom) {
      Object.assign(last, { left: Math.min(last.left, left), right: Math.max(last.right, right) });
    } else lines.push({ left, top, right, bottom });
  }
  return lines;
}
