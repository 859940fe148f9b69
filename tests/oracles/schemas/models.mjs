// Writes the JSON Schemas of some zod models. Needs `npm install zod zod-to-json-schema`.

import { writeFileSync } from "node:fs";
import { z } from "zod";
import { z as z3 } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";

function order(z) {
  const address = z.object({ city: z.string().min(1), zip: z.string().regex(/^\d{2,5}$/).optional() });
  return z.object({
    title: z.string().min(1).max(8).describe("As the order prints it."),
    count: z.number().int(),
    share: z.number().gt(0).lte(1).nullable(),
    step: z.number().int().multipleOf(2).default(2),
    state: z.enum(["open", "paid"]),
    size: z.union([z.literal("S"), z.literal("L"), z.literal(7)]).nullish(),
    from: address.nullable(),
    to: address.optional(),
    paidWith: z.discriminatedUnion("kind", [
      z.object({ kind: z.literal("card"), lastFour: z.string().length(4) }),
      z.object({ kind: z.literal("cash") }),
    ]),
    point: z.tuple([z.number(), z.boolean()]).optional(),
    notes: z.record(z.string(), z.array(z.string().optional().nullable()).max(2)).optional(),
    both: z.intersection(z.string().min(2), z.string().max(4)).optional(),
  });
}

const contact = z.looseObject({
  id: z.uuid(),
  born: z.iso.date(),
  seen: z.iso.datetime().optional(),
  email: z.email(),
  host: z.ipv4().nullish(),
});

const section = z.object({
  heading: z.string(),
  get parts() {
    return z.array(section).optional();
  },
});

const schemas = {
  Order: z.toJSONSchema(order(z), { io: "input" }),
  ClosedOrder: z.toJSONSchema(order(z), { reused: "ref" }),
  Order3: zodToJsonSchema(order(z3)),
  Contact: z.toJSONSchema(contact),
  Section: z.toJSONSchema(section),
  Json: z.toJSONSchema(z.json()),
};
writeFileSync(new URL("zod.json", import.meta.url), JSON.stringify(schemas, null, 1) + "\n");
