// Puts a form on the page for the shapes that the example's type lacks, and its draft in `window.draft`.

const number = { type: "number" };
const box = { type: "object", properties: { cm: number }, required: ["cm"] };
const schema = {
  type: "object",
  properties: {
    postcode: { type: "string" },
    zip: { type: "string" },
    point: { type: "array", prefixItems: [number, number] },
    rates: { type: "object", additionalProperties: number },
    fragile: { type: ["boolean", "null"] },
    size: {
      anyOf: [
        { type: "string", enum: ["letter", "tube"] },
        { type: "object", properties: { box: { $ref: "#/$defs/Box" } }, required: ["box"] },
      ],
    },
    names: { type: "array", items: { type: "string" } },
    extra: {},
    part: { anyOf: [{ $ref: "#" }, { type: "null" }] },
  },
  oneOf: [{ required: ["postcode"] }, { required: ["zip"] }],
  $defs: { Box: box },
};
const record = '{"zip":"0150","point":[1,2.50],"rates":{"10":3,"2":1.10},"size":"tube","names":"a"}';

const modules = ["draft", "form", "json", "shape"].map((name) => import(new URL(`${name}.js`, location.href)));
return Promise.all(modules).then(([{ Draft }, { Form }, { parse }, { shapeOf }]) => {
  const root = parse(JSON.stringify(schema));
  window.draft = new Draft("shapes", record, () => {});
  const form = new Form(shapeOf(root, root), window.draft, [], () => {});
  form.draw();
  document.querySelector("main").replaceChildren(form.element);
});
