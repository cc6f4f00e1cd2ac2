import assert from "node:assert/strict";
import { test } from "node:test";

const items = new Map();
globalThis.localStorage = {
  getItem: (name) => items.get(name),
  setItem: (name, value) => items.set(name, value),
  removeItem: (name) => items.delete(name),
};
const { Watch } = await import("../../main/resources/dev/tendril/console/web/worker/watch.js");

test("a subscription that is made anew keeps its terms until she switches it off", async () => {
  const asked = [];
  const node = { post: async (_, body) => ({ id: `s${asked.push(body.params)}` }), delete: async () => null };
  const watch = new Watch("crane-warning", "Worker/me", { ask: (call) => call(node) }, () => undefined);
  const params = { range: "150 feet" };

  await watch.switchOn({ params });
  await watch.switchOn();
  await watch.switchOff([]);
  await watch.switchOn();

  assert.deepEqual(asked, [params, params, undefined]);
});
