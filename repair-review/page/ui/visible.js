// Characters that print nothing, and of which some reverse what follows: U+202E draws 89,90 as 09,98.

const UNSEEN = /([^\P{Cc}\t\n\f\r]|[\u202a-\u202e\u2066-\u2069])/gu;

/**
 * The text with a mark, such as `‹U+202E›`, for each of them.
 * @param {string} text
 */
export const visible = (text) =>
  text.replace(UNSEEN, (one) => `‹U+${one.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`);

/**
 * The reverse of `visible`, so that an edit of a text keeps the characters whose marks it leaves.
 * @param {string} text
 */
export const unmarked = (text) =>
  text.replace(/‹U\+([0-9A-F]{4})›/g, (mark, code) => {
    const character = String.fromCharCode(Number.parseInt(code, 16));
    return visible(character) === mark ? character : mark;
  });

/**
 * The text in pieces, of which every second is one such character.
 * @param {string} text
 */
export const splitAtUnseen = (text) => text.split(UNSEEN);
