// A service worker, by which the page opens while the node that served it is out of reach.

const scope = /** @type {any} */ (globalThis);
const PATIENCE = 3000;

/** @param {string} path */
async function fetchAndKeep(path) {
  const response = await fetch(path, { signal: AbortSignal.timeout(PATIENCE) });
  if (!response.ok) throw new Error(`${response.url} gave ${response.status}`);
  await (await caches.open("worker")).put(path, response.clone());
  return response;
}

/** The files of the first visit were fetched before this ran, so the page names them. */
scope.addEventListener("message", (/** @type {{data: string[], waitUntil: Function}} */ event) =>
  event.waitUntil(Promise.all(event.data.map(fetchAndKeep))),
);

/** Once the page itself has had to come from the cache, its files do too, without waiting. */
let offline = false;

scope.addEventListener("fetch", (/** @type {{request: Request, respondWith: Function}} */ event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== location.origin || (pathname !== "/worker" && !pathname.startsWith("/console/"))) return;
  if (pathname === "/worker") offline = false;
  async function kept() {
    offline = true;
    return (await caches.match(pathname)) ?? Response.error();
  }
  event.respondWith(offline ? kept() : fetchAndKeep(pathname).catch(kept));
});
