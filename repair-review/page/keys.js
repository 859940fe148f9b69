// The shortcuts. No key that types acts inside an input.

/** @typedef {"next" | "approve" | "skip" | "reject" | "undo" | "conversation" | "queue" | "keys"} Action */

/** @type {Record<string, Action>} */
const PLAIN = { s: "skip", r: "reject", u: "undo", c: "conversation", q: "queue", "?": "keys" };

/** @param {() => Partial<Record<Action, () => unknown>>} actions Those of the view that is shown. */
export function listen(actions) {
  addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Escape" && isInput(target)) return target.blur();
    const name = actionOf(event, target);
    const act = name && actions()[name];
    if (!act) return;
    event.preventDefault();
    // A key that is held must not decide one letter after another.
    if (!event.repeat || name === "next") act();
  });
}

/** @param {HTMLElement} target */
const isInput = (target) => target.matches("input, textarea, select");

/** @type {(event: KeyboardEvent, target: HTMLElement) => Action | undefined} */
function actionOf({ key, ctrlKey, metaKey, altKey, shiftKey }, target) {
  if (key !== "Enter") return ctrlKey || metaKey || altKey || isInput(target) ? undefined : PLAIN[key.toLowerCase()];
  if (ctrlKey || metaKey) return "approve";
  if (altKey) return "skip";
  return shiftKey || target.matches("a, button, summary") ? undefined : "next";
}
