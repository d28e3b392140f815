// The service worker. `build.sh` puts FILES and their digest, VERSION, before this.
// The network comes first, so that an editor is never older than its gateway. Without it, all files are of one build.

const PREFIX = `drover ${registration.scope} `;
const CACHE = PREFIX + VERSION;
const ADDRESSES = ["./", ...FILES].map((file) => new URL(file, location).href);

async function keep() {
  const cache = await caches.open(CACHE);
  await cache.addAll(ADDRESSES.map((address) => new Request(address, { cache: "no-cache" })));
  await skipWaiting();
}

async function dropOlder() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
  await clients.claim();
}

addEventListener("install", (event) => event.waitUntil(keep()));
addEventListener("activate", (event) => event.waitUntil(dropOlder()));
addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (event.request.method !== "GET" || !ADDRESSES.includes(address)) return;
  const kept = async () => (await caches.match(address, { cacheName: CACHE })) ?? Response.error();
  event.respondWith(fetch(event.request).catch(kept));
});
