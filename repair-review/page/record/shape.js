// Reads a JSON Schema as the few shapes that a form can show.

import { at, Figure, isScalar, Members, Rows, same, stringify } from "./json.js";

/** @import { Value } from "./json.js" */

/**
 * @typedef {{ name: string, shape: Shape, required: boolean, aliases: string[] }} Property
 * @typedef {{ kind: "text", format?: string, examples: string[] }
 *   | { kind: "number" }
 *   | { kind: "choice", values: Value[] }
 *   | { kind: "list", item: () => Shape }
 *   | { kind: "tuple", items: () => Shape[] }
 *   | { kind: "record", properties: () => Property[], rest: () => Shape | undefined }
 *   | { kind: "union", arms: Shape[] }
 *   | { kind: "any" }} Kind Parts are functions, since a type may contain itself.
 * @typedef {Kind & { nullable: boolean, description: string }} Shape
 */

/** @type {Shape} */
export const ANY = { kind: "any", nullable: true, description: "" };

/** @type {(node: Value | undefined, ...path: string[]) => Value[]} */
function listAt(node, ...path) {
  const value = at(node, path);
  return value instanceof Rows ? [...value.values()] : value === undefined ? [] : [value];
}

/**
 * @param {Value} root The whole schema.
 * @param {Value | undefined} node
 * @returns {Shape}
 */
export function shapeOf(root, node) {
  const [reference] = listAt(node, "$ref").map(String);
  const types = listAt(node, "type");
  const arms = types.length ? [] : listAt(node, "anyOf").map((arm) => shapeOf(root, arm));
  const shape = reference
    ? shapeOf(root, at(root, reference.split("/").slice(1)))
    : arms.length
      ? union(arms)
      : { ...kindOf(root, node), nullable: types.length === 0 || types.includes("null"), description: "" };
  return { ...shape, description: String(at(node, ["description"]) ?? shape.description) };
}

/** @type {(all: Shape[]) => Shape} */
function union(all) {
  const arms = all.filter((arm) => arm.kind !== "choice" || arm.values.length > 0);
  const nullable = all.some((arm) => arm.nullable);
  if (arms.length === 1) return { ...arms[0], nullable };
  // Each unit variant is an arm of its own, so that one list offers them beside the others.
  const apart = arms.flatMap((arm) => {
    if (arm.kind === "union") return arm.arms;
    return arm.kind === "choice" ? arm.values.map((value) => ({ ...arm, values: [value] })) : [arm];
  });
  return { kind: "union", arms: apart, nullable, description: "" };
}

/** @type {(root: Value, node: Value | undefined) => Kind} */
function kindOf(root, node) {
  const types = listAt(node, "type");
  const values = [...listAt(node, "enum"), ...listAt(node, "const")].filter((value) => value !== null);
  if (values.length || String(types) === "null") return { kind: "choice", values };
  if (types.includes("boolean")) return { kind: "choice", values: [true, false] };
  if (types.includes("number") || types.includes("integer")) return { kind: "number" };
  if (types.includes("string")) {
    const [format] = listAt(node, "format").map(String);
    return { kind: "text", format, examples: listAt(node, "examples").map(String) };
  }
  if (types.includes("array")) {
    const item = at(node, ["items"]);
    if (item !== undefined) return { kind: "list", item: () => shapeOf(root, item) };
    return { kind: "tuple", items: () => listAt(node, "prefixItems").map((item) => shapeOf(root, item)) };
  }
  if (!types.includes("object")) return { kind: "any" };
  const rest = at(node, ["additionalProperties"]);
  return {
    kind: "record",
    properties: () => propertiesOf(root, node),
    rest: () => (rest instanceof Members ? shapeOf(root, rest) : undefined),
  };
}

/** @type {(root: Value, node: Value | undefined) => Property[]} */
function propertiesOf(root, node) {
  // A field with aliases is listed under each of its names, and a `oneOf` ties those together.
  const spellings = [node, ...listAt(node, "allOf")].map((part) =>
    listAt(part, "oneOf").flatMap((way) => listAt(way, "required").map(String)),
  );
  const properties = at(node, ["properties"]);
  return [...(properties instanceof Members ? properties : [])].flatMap(([name, schema]) => {
    const [first, ...aliases] = spellings.find((names) => names.includes(name)) ?? [name];
    if (schema === false || first !== name) return [];
    return [{ name, aliases, shape: shapeOf(root, schema), required: listAt(node, "required").includes(name) }];
  });
}

/**
 * The one value that a shape allows, as the tag of a variant does.
 * @param {Shape} shape
 */
export const constantOf = (shape) =>
  shape.kind === "choice" && shape.values.length === 1 && !shape.nullable ? shape.values[0] : undefined;

/** @param {Shape} shape */
export const isLeaf = (shape) => ["text", "number", "choice"].includes(shape.kind);

/**
 * Whether the shape's controls can show the value without hiding any of it.
 * @param {Shape} shape
 * @param {Value | undefined} value
 */
export function canShow(shape, value) {
  if (value == null || shape.kind === "any") return true;
  if (shape.kind === "union") return armOf(shape.arms, value) !== undefined;
  if (shape.kind === "record") return value instanceof Members;
  if (shape.kind === "tuple") return value instanceof Rows && value.size <= shape.items().length;
  return shape.kind === "list" ? value instanceof Rows : isScalar(value);
}

/**
 * The arm of a union that the value is nearest to.
 * @param {Shape[]} arms
 * @param {Value | undefined} value
 * @returns {Shape | undefined}
 */
export function armOf(arms, value) {
  const scores = arms.map((arm) => (value != null && canShow(arm, value) ? nearness(arm, value) : -Infinity));
  const best = Math.max(...scores);
  return best === -Infinity ? undefined : arms[scores.indexOf(best)];
}

/** @type {(arm: Shape, value: Value) => number} */
function nearness(arm, value) {
  if (arm.kind === "choice") return arm.values.some((one) => same(one, value)) ? 2 : -Infinity;
  if (arm.kind === "number") return Number(value instanceof Figure);
  if (arm.kind === "text") return Number(typeof value === "string");
  if (arm.kind !== "record" || !(value instanceof Members)) return 0;
  /** @type {number[]} */
  const points = arm.properties().map(({ name, shape, required }) => {
    if (!value.has(name)) return required ? -1 : 0;
    const tag = constantOf(shape);
    return tag === undefined ? 1 : same(tag, value.get(name)) ? 1000 : -1000;
  });
  return points.reduce((sum, one) => sum + one, 0);
}

/**
 * What a variant is called: its tag, or else its keys.
 * @param {Shape} arm
 */
export function nameOf(arm) {
  const properties = arm.kind === "record" ? arm.properties() : [];
  const tags = [arm, ...properties.map(({ shape }) => shape)].map(constantOf).filter((tag) => tag !== undefined);
  const names = tags.map((tag) => (typeof tag === "string" ? tag : stringify(tag)));
  return (names.length ? names : properties.map(({ name }) => name)).join(", ") || arm.kind;
}

/**
 * A value with nothing filled in, which is where a new row starts.
 * @param {Shape} shape
 * @returns {Value}
 */
export function blank(shape) {
  /** @param {Shape} part */
  const inner = (part) => (part.nullable ? null : blank(part));
  if (shape.kind === "list") return new Rows();
  if (shape.kind === "tuple") return new Rows(shape.items().map(inner).entries());
  if (shape.kind !== "record") return constantOf(shape) ?? null;
  const required = shape.properties().filter((property) => property.required);
  return new Members(required.map(({ name, shape }) => [name, inner(shape)]));
}
