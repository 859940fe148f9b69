// Holds changes of the layout back during a click, which is lost if its button moves away meanwhile.

let isDown = false;
/** @type {Set<() => void>} */
const waiting = new Set();

addEventListener("mousedown", press, true);
for (const end of ["mouseup", "dragend", "keydown", "contextmenu"]) addEventListener(end, release, true);

/** @param {MouseEvent} event */
function press({ target }) {
  // The list of a `select` swallows the end of the click.
  isDown = !(target instanceof HTMLSelectElement);
}

function release() {
  isDown = false;
  // The click itself is sent after this event.
  setTimeout(() => {
    for (const change of waiting) if (waiting.delete(change)) change();
  });
}

/** @param {() => void} change */
export function betweenClicks(change) {
  if (isDown) waiting.add(change);
  else change();
}
