// Prints schemas as zod writes them, with zod's own verdict on some values of each.
//
// The output has the form of the JSON Schema test suite, for `schema_suite`. Needs `npm install zod`.
import { z } from "zod";

const NUMBERS = [-5, -1, 0, 1, 2, 5, 10, 11, 2 ** 31, -0.5, 0.25, 2.5, true, "1", null, [1]];
const TEXTS = ["", "a", "ab", "abcd", "a-b.c", "a b", "a/b", "a\nb", "a\rb", "[a]", "a&b", "a~b", "{a}", "<a>", "AB", "AB12",
  "Passw0rd", "Łódź", "12", "١٢", "red", "😀", "12px", null, 1];
const MOMENTS = ["2026-03-04", "2026-02-30", "2026-03-04T10:15:00", "2026-03-04T10:15:00Z", "2026-03-04T10:15:00.123Z",
  "2026-03-04T10:15:00+01:00", "10:15", "10:15:00", "25:00:00", "P1DT2H", "P2W", "P1W2D", "PT0.5S", "P", "PT", "P1DT", "soon", null];
const CODES = ["a@example.com", "a@", ".a@example.com", "a..b@example.com", "https://example.com/a?b=c", "example.com", "a..b", "192.0.2.1",
  "192.0.2.256", "192.0.2.0/24", "2001:db8::1", "2001:db8::/32", "00:1A:2B:3C:4D:5E", "+4930123456", "aGk=", "ff00",
  "0b5c1d0e-8a0e-4c3b-9d55-3f1f0c6a7e21", "0b5c1d0e-8a0e-7c3b-9d55-3f1f0c6a7e21", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "V1StGXR8_Z5jdHi6B-myT",
  "d41d8cd98f00b204e9800998ecf8427e", "DE89370400440532013000", "DE89370400440532013001", "DE8937040044053201300", "😀", "", null];
const LISTS = [[], [1], [1, 2], [1, 2, 3], [-1], ["a"], [1, "a"], [1, "a", "b"], [[1], [2]], [null], {}, null];
const OBJECTS = [{}, { a: 1 }, { a: -1 }, { a: "x" }, { a: null }, { a: 1, b: 2 }, { a: 1, b: "x" }, { b: "x" }, { long: 1 },
  { a: 1, children: [{ a: 2, children: [] }] }, { a: 1, children: [{}] }, null, 1];
const PAYMENTS = [{ kind: "card", amount: 500 }, { kind: "cash", amount: 500 }, { kind: "cash", amount: 5 }, { kind: "swift", amount: 5 },
  { kind: "cheque", amount: 5 }, { amount: 5 }, null];

const PATTERNS = [/^[a-z]+$/, /^[\w-.]+$/, /^[\w.-]+$/, /^[.-\w]+$/, /^[\d-a]+$/, /^\d+$/, /^\D+$/, /^a\/b$/, /^a.b$/, /^a[^]b$/, /^a[\s\S]b$/,
  /^[[\]a]+$/, /^[a&&b]+$/, /^[a~~b]+$/, /^[+--a-c.]+$/, /^{a}$/, /^\<a\>$/, /^\u0061\x62$/, /^(?<word>[a-z]+)$/, /\bab\b/, /^\p{L}+$/u,
  /^(?=.*[A-Z])(?=.*\d).{8,}$/, /^(?!ab)[a-z]+$/, /^a\cJb$/, /^\uD83D\uDE00$/, /^[^\0]+$/, /^a{,2}$/];
const FORMATS = ["email", "url", "httpUrl", "hostname", "ipv4", "ipv6", "cidrv4", "cidrv6", "mac", "e164", "base64", "base64url", "hex",
  "uuid", "uuidv4", "uuidv7", "guid", "ulid", "nanoid", "cuid", "cuid2", "xid", "ksuid", "jwt", "emoji", "iban"];

const a = z.object({ a: z.int() });
const b = z.object({ b: z.string() });
const tree = z.object({ a: z.int(), get children() { return z.array(tree); } });
const pay = (kind, amount = z.int()) => z.object({ kind, amount });
const [card, cash] = [pay(z.literal("card")), pay(z.literal("cash"), z.int().max(100))];

const CASES = [
  [NUMBERS, [z.number(), z.int(), z.int32(), z.uint32(), z.float32(), z.float64(), z.boolean(), z.null(), z.any(), z.unknown(),
    z.number().positive(), z.number().nonpositive(), z.int().min(1).max(10), z.number().gt(0).lt(10), z.int().multipleOf(5),
    z.number().multipleOf(0.25), z.int().nullable(), z.int().nullish(), z.int().default(1), z.int().readonly(), z.literal(1),
    z.literal([1, "1", null]), z.literal(true), z.enum({ low: 1, high: 5 }), z.union([z.int(), z.string()]),
    z.xor([z.int(), z.number().min(2)]), z.intersection(z.number().min(0), z.int().max(5))]],
  [TEXTS, [z.string(), z.string().min(2), z.string().max(2), z.string().nonempty().nullable(), z.string().startsWith("a-"),
    z.string().endsWith(".c"), z.string().includes("/"), z.string().lowercase(), z.string().uppercase(), z.string().regex(/^a/).regex(/d$/),
    z.enum(["red", "ab"]), z.literal("a"), z.templateLiteral([z.int(), "px"]), z.string().brand("Name").describe("A name."),
    z.string().max(2).meta({ id: "Short", title: "Short", examples: ["too long"], deprecated: true, unit: "letters" })]],
  [TEXTS, PATTERNS.map((pattern) => z.string().regex(pattern))],
  [MOMENTS, [z.iso.date(), z.iso.time(), z.iso.time({ precision: 0 }), z.iso.datetime(), z.iso.datetime({ offset: true }),
    z.iso.datetime({ local: true }), z.iso.datetime({ precision: 3 }), z.iso.duration(), z.iso.date().nullable()]],
  [CODES, [...FORMATS.map((name) => z[name]()), z.hash("md5"), z.email({ pattern: z.regexes.html5Email }), z.email().max(10)]],
  [LISTS, [z.array(z.int()), z.array(z.any()), z.array(z.int().positive()).nonempty(), z.array(z.int()).length(2), z.array(z.int()).max(2),
    z.array(z.array(z.int())), z.array(z.int().nullable()), z.tuple([z.int(), z.string()]), z.tuple([z.int(), z.string().optional()]),
    z.tuple([z.int()], z.string()), z.tuple([]), z.json()]],
  [OBJECTS, [a, a.strict(), a.loose(), a.catchall(z.string()), a.partial(), a.extend(b.shape), a.nullable(), z.object({}), tree,
    z.object({ a: z.int().default(1) }), z.object({ a: z.int(), b: z.never().optional() }), z.union([a, b]), z.xor([a, b]), z.intersection(a, b),
    z.record(z.string(), z.int()), z.record(z.string().max(1), z.int()), z.record(z.string().regex(/^[ab]$/), z.int()),
    z.record(z.enum(["a", "b"]), z.int()), z.partialRecord(z.enum(["a", "b"]), z.int()), z.looseRecord(z.string().regex(/^a$/), z.int())]],
  [PAYMENTS, [z.union([card, cash]), z.discriminatedUnion("kind", [card, cash]), z.discriminatedUnion("kind", [card, cash]).nullable(),
    z.discriminatedUnion("kind", [card, pay(z.enum(["sepa", "swift"]))])]],
];

function group(field, values) {
  const record = z.object({ field });
  const schema = z.toJSONSchema(record, { io: "input" });
  const tests = values.map((value) => ({ data: { field: value }, valid: record.safeParse({ field: value }).success }));
  return { description: JSON.stringify(schema.properties.field), schema, tests };
}

console.log(JSON.stringify(CASES.flatMap(([values, fields]) => fields.map((field) => group(field, values)))));
