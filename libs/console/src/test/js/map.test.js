import assert from "node:assert/strict";
import { test } from "node:test";

globalThis.localStorage = { getItem: () => null };
const { hazardsOf } = await import("../../main/resources/dev/tendril/console/web/map/hazards.js");
const { ringsOf } = await import("../../main/resources/dev/tendril/console/web/map/scene.js");

const NEAR = "WHERE DIFF(me.location, c.location)";

for (const [query, expected] of [
  [`SELECT c.id FROM Self me, Crane c ${NEAR} < :range EVERY 5s`, { crane: 30.48 }],
  [`select me.id, c.id from Crane as c join Self me on diff(c.location, me.location) <= 0.5 km`, { crane: 500 }],
  [`SELECT * FROM Worker me, Crane c ${NEAR} < 20 CLEAR AFTER 3s`, { crane: 20 }],
  [`SELECT * FROM Self me, Crane c ${NEAR} < :range + c.reach`, {}],
  [`SELECT * FROM Self me, Crane c ${NEAR} > 20 m`, {}],
  [`SELECT * FROM Self me, Crane c -- ${NEAR} < 20 m`, {}],
]) {
  test(`the danger zones of ${query}`, () => {
    const subscription = { state: "active", query, params: { range: "100 feet" } };
    assert.deepEqual(Object.fromEntries(hazardsOf([subscription], [])), expected);
  });
}

const TRIANGLE = [
  [1, 2],
  [3, 4],
  [5, 2],
];

for (const [name, shape] of Object.entries({
  WKT: "POLYGON((1 2, 3 4, 5 2))",
  "WKT of several": "multipolygon (((1 2,3 4,5 2)))",
  GeoJSON: { type: "Polygon", coordinates: [TRIANGLE] },
  "a collection": { features: [{ type: "Feature", geometry: { type: "MultiPolygon", coordinates: [[TRIANGLE]] } }] },
})) {
  test(`an area in ${name} has longitude first`, () =>
    assert.deepEqual(ringsOf(shape), [TRIANGLE.map(([lon, lat]) => ({ lat, lon }))]));
}

test("what is no area has no corners", () => {
  const values = [
    null,
    7,
    "two-hour",
    "POLYGON((a b))",
    { type: "Polygon", coordinates: [7, [null]] },
    { features: [null] },
  ];
  assert.deepEqual(values.flatMap(ringsOf).flat(), []);
});
