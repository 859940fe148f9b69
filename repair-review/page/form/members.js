// The parts of an object or a list that get a field each.

import { isScalar, Members, Rows } from "../record/json.js";
import { ANY, constantOf, isLeaf } from "../record/shape.js";

/** @import { Value } from "../record/json.js" */
/** @import { Shape } from "../record/shape.js" */

/** @typedef {{ step: string | number, shape: Shape, isRemovable?: boolean }} Member */

/** A row with more values than this does not fit on a line. */
const MOST_COLUMNS = 5;

/** @type {(shape: Shape, value: Value | undefined) => Member[]} */
export function membersOf(shape, value) {
  if (shape.kind === "tuple") return shape.items().map((item, step) => ({ step, shape: item }));
  if (shape.kind === "list") {
    const item = shape.item();
    return value instanceof Rows ? [...value.keys()].map((step) => ({ step, shape: item, isRemovable: true })) : [];
  }
  if (shape.kind !== "record") return [];
  const given = value instanceof Members ? value : new Members();
  const declared = shape.properties().map(({ name, aliases, shape }) => ({
    step: [name, ...aliases].find((spelling) => given.has(spelling)) ?? name,
    shape,
  }));
  const others = [...given.keys()].filter((key) => !declared.some(({ step }) => step === key));
  /** A tag that is right has nothing to edit. */
  const isTag = (/** @type {{ step: string, shape: Shape }} */ { step, shape }) =>
    given.has(step) && constantOf(shape) === given.get(step);
  return [
    ...declared.filter((member) => !isTag(member)),
    ...others.map((step) => ({ step, shape: shape.rest() ?? ANY, isRemovable: true })),
  ];
}

/** @type {(shape: Shape, members: Member[], value: Value | undefined) => boolean} */
export function fitsOnLine(shape, members, value) {
  const isFlat = members.every((member) => isLeaf(member.shape));
  const holdsScalars = !(value instanceof Members) || [...value.values()].every(isScalar);
  return shape.kind === "record" && !shape.rest() && members.length <= MOST_COLUMNS && isFlat && holdsScalars;
}

/**
 * A column's track in the grid of a line.
 * @param {Member} member
 */
export function widthOf({ shape }) {
  if (shape.kind !== "text") return "minmax(4.6rem, 1.1fr)";
  return shape.format === "date" ? "minmax(7rem, 1.2fr)" : "minmax(0, 2.6fr)";
}
