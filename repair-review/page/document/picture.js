// A page as it is printed. A click takes a word, and a drag the words in a rectangle.

import { fill, h } from "../ui/dom.js";
import { boxElement, boxElements } from "./marks.js";

/** @import { Box, Word } from "../wire.js" */
/** @import { Mark } from "./marks.js" */
/** @import { Pick } from "./pages.js" */

/** @typedef {[x: number, y: number]} Point Fractions of the upright page. */

/** A press that moves less than this is a click. */
const DRAG_PIXELS = 5;
/** How far beside a word a click still takes it, as a fraction of the page. */
const REACH = 0.004;

export class PicturePage {
  #layer = h("div", { class: "layer" });
  #pointed = h("div", { class: "layer" });
  #words;
  #turns;
  #onPick;
  /** @type {{ event: PointerEvent, isDrag: boolean } | undefined} */
  #press;

  /**
   * @param {HTMLImageElement} image It has loaded.
   * @param {Word[]} words
   * @param {() => number} turns The quarter turns, clockwise.
   * @param {(pick: Pick) => void} onPick
   */
  constructor(image, words, turns, onPick) {
    this.#words = words;
    this.#turns = turns;
    this.#onPick = onPick;
    const doubtful = words.filter((word) => word.is_doubtful).map(({ box }) => boxElement(box, "illegible"));
    const leaf = h(
      "div",
      { class: "leaf" },
      image,
      h("div", { class: "layer" }, ...doubtful),
      this.#layer,
      this.#pointed,
    );
    this.element = h("div", { class: "picture" }, leaf);
    this.element.style.setProperty("--ratio", String(image.naturalWidth / image.naturalHeight));
    this.element.onpointerdown = (event) => this.#down(event);
    this.element.onpointermove = (event) => this.#move(event);
    this.element.onclick = (event) => this.#click(event);
    this.element.onpointercancel = () => this.#end();
    this.element.onpointerleave = () => fill(this.#pointed, []);
  }

  /** @param {Mark[]} marks */
  paint(marks) {
    return fill(
      this.#layer,
      boxElements(marks, (place) => place.boxes),
    );
  }

  /** @param {PointerEvent} event */
  #down(event) {
    if (event.button !== 0) return;
    this.#press = { event, isDrag: false };
    this.element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #move(event) {
    if (event.buttons === 0) this.#press = undefined;
    const press = this.#press;
    if (press) press.isDrag ||= Math.hypot(event.x - press.event.x, event.y - press.event.y) >= DRAG_PIXELS;
    const band = press?.isDrag && boxElement(this.#between(press.event, event), "band");
    fill(this.#pointed, [band, ...this.#wordsAt(event).map(({ box }) => boxElement(box, "pointed"))]);
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const [words, isDrag] = [this.#wordsAt(event), this.#press?.isDrag];
    this.#end();
    // A double click is for reading.
    if (event.detail > 1 && !isDrag) return this.#onPick("back");
    if (words.length === 0) return;
    const [start, end] = [words[0].start, words[words.length - 1].end];
    const isWhole = this.#words.filter((word) => word.start >= start && word.end <= end).length === words.length;
    // The text between the lines of one column belongs to the other columns.
    this.#onPick(isWhole ? { start, end } : { text: words.map((word) => word.text).join(" ") });
  }

  #end() {
    this.#press = undefined;
    fill(this.#pointed, []);
  }

  /**
   * What a release here would take.
   * @param {MouseEvent} event
   */
  #wordsAt(event) {
    if (this.#press?.isDrag) {
      const band = this.#between(this.#press.event, event);
      return this.#words.filter(({ box }) => isCaught(box, band));
    }
    const point = this.#pointOf(event);
    const near = this.#words.filter(({ box }) => distance(box, point) <= REACH);
    return near.sort((a, b) => distance(a.box, point) - distance(b.box, point)).slice(0, 1);
  }

  /** @type {(from: MouseEvent, to: MouseEvent) => Box} */
  #between(from, to) {
    const [[ax, ay], [bx, by]] = [this.#pointOf(from), this.#pointOf(to)];
    return [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];
  }

  /** @type {(event: MouseEvent) => Point} */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    let [x, y] = [(clientX - left) / width, (clientY - top) / height];
    for (let turn = 0; turn < this.#turns(); turn++) [x, y] = [y, 1 - x];
    return [x, y];
  }
}

/** @type {(box: Box, point: Point) => number} */
const distance = ([left, top, right, bottom], [x, y]) => Math.max(left - x, x - right, top - y, y - bottom, 0);

/**
 * Whether the band touches the middle half of a word, so that a stroke along a line is enough.
 * @type {(word: Box, band: Box) => boolean}
 */
function isCaught([left, top, right, bottom], band) {
  const [across, down] = [(right - left) / 4, (bottom - top) / 4];
  return band[0] <= right - across && band[2] >= left + across && band[1] <= bottom - down && band[3] >= top + down;
}
