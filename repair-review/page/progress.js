// The bar's account of the work: what is left, what is done, and whether the program is well.

import * as api from "./api.js";
import { reviewer } from "./reviewer.js";
import { byId, fill, h, say } from "./ui/dom.js";
import { figure } from "./ui/words.js";

/** @import { Progress } from "./wire.js" */

const LOOK_AGAIN_MS = 10_000;
const WHILE_DOWN_MS = 1500;
const NO_ANSWER = "The program does not answer. What you type is kept in this browser, and saved when it is back.";

/** @type {string[]} */
let troubles = [];
let timer = 0;

export function watchProgress() {
  api.connection.addEventListener("change", () => {
    showTroubles();
    lookLater();
  });
  return look();
}

/** @param {Progress} progress */
export function showProgress(progress) {
  const { waiting, decided, can_train } = progress;
  fill(byId("progress"), [
    can_train && h("span", { class: "badge good" }, "Ready to train"),
    h("progress", { max: waiting + decided || 1, value: decided, "aria-label": "Letters decided" }),
    h("span", {}, h("b", {}, figure(waiting)), " left"),
    h("span", { class: "decided" }, h("b", {}, figure(decided)), " decided"),
  ]);
  troubles = progress.troubles;
  showTroubles();
}

async function look() {
  await api.progress(reviewer()).then(showProgress, () => {});
  lookLater();
}

function lookLater() {
  clearTimeout(timer);
  timer = setTimeout(look, api.connection.isDown ? WHILE_DOWN_MS : LOOK_AGAIN_MS);
}

const showTroubles = () => say(byId("trouble"), api.connection.isDown ? NO_ANSWER : troubles.join("\n"));
