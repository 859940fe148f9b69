// The keyboard. A decision always takes a chord, and a single key is a command only outside the inputs.

/**
 * @typedef {"next" | "previous" | "up" | "down" | "leave" | "approve" | "skip" | "reject" | "undo" | "help" | "search"
 *   | "conversation" | "larger" | "smaller" | "turn" | "pageUp" | "pageDown"} Command
 * @typedef {Partial<Record<Command, () => unknown>> & Typing} Actions
 * @typedef {object} Typing
 * @property {(number: number) => boolean} [choose] Takes the option with this number, if there is one.
 * @property {() => boolean} [resume] Puts the caret back in the input that was left for the document, if one was.
 * @property {() => void} [stray] Called for a character that went nowhere.
 */

/** @type {Record<string, Command>} */
const CHARACTERS = {
  u: "undo",
  c: "conversation",
  t: "turn",
  "+": "larger",
  "=": "larger",
  "-": "smaller",
  "/": "search",
  "?": "help",
};
/** @type {Record<string, Command>} */
const MOTIONS = { ArrowUp: "up", ArrowDown: "down", PageUp: "pageUp", PageDown: "pageDown" };
/** @type {Command[]} Any other acts once for a key that is held, which must not decide letter after letter. */
const REPEATING = ["next", "previous", "up", "down", "pageUp", "pageDown", "larger", "smaller"];
/** A character that went nowhere is the start of a word, whose rest is no command until such a pause. */
const PAUSE_MS = 1000;

let strayUntil = 0;

/** @param {() => Actions} actionsNow Those of the view that is shown. */
export function listen(actionsNow) {
  addEventListener("keydown", (event) => {
    if (event.isComposing || document.querySelector("dialog[open]")) return;
    const [actions, target] = [actionsNow(), /** @type {HTMLElement} */ (event.target)];
    if (/^\S$/u.test(event.key)) return onCharacter(event, target, actions);
    if (["Enter", "Escape"].includes(event.key)) strayUntil = 0;
    run(commandOf(event, target), event, actions);
  });
}

/** @type {(command: Command | undefined, event: KeyboardEvent, actions: Actions) => boolean} */
function run(command, event, actions) {
  const act = command && actions[command];
  if (!act) return false;
  event.preventDefault();
  if (!event.repeat || REPEATING.includes(command)) act();
  return true;
}

/** @type {(event: KeyboardEvent, target: HTMLElement, actions: Actions) => void} */
function onCharacter(event, target, actions) {
  const { key, ctrlKey, metaKey, altKey, repeat, timeStamp } = event;
  if (ctrlKey || metaKey) return;
  const choose = () => /[1-9]/.test(key) && (repeat || actions.choose?.(Number(key)));
  if (altKey) return choose() ? event.preventDefault() : undefined;
  if (target.matches("input, textarea, select")) return;

  const isInDocument = target.matches(".pages");
  if (isInDocument && actions.resume?.()) return;
  const command = CHARACTERS[key.toLowerCase()];
  const mayAct = timeStamp >= strayUntil && !(isInDocument && (!command || command === "undo"));
  if (mayAct && (run(command, event, actions) || choose())) return event.preventDefault();
  strayUntil = timeStamp + PAUSE_MS;
  actions.stray?.();
}

/** @type {(event: KeyboardEvent, target: HTMLElement) => Command | undefined} */
function commandOf({ key, ctrlKey, metaKey, altKey, shiftKey }, target) {
  if (key === "Escape") return "leave";
  if (key !== "Enter") {
    const hasOwnMotion = target.matches("textarea, select, [list], [type=number], .pages, .conversation");
    return ctrlKey || metaKey || altKey || shiftKey || hasOwnMotion ? undefined : MOTIONS[key];
  }
  if (ctrlKey || metaKey) return shiftKey ? "reject" : "approve";
  if (altKey) return "skip";
  if (target.matches("a, button, summary, [type=number], [type=search]")) return undefined;
  if (shiftKey) return target.matches("textarea") ? undefined : "previous";
  return "next";
}
