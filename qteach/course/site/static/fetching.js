// Fetches the packs, and keeps them in the browser for the next lesson.
import { inflate } from "./python.js";

const STALL = 60000; // milliseconds without a byte
const NO_CONNECTION = "The download was cut off. Check your connection, and reload the page.";
const REPLACED = "The site may have been updated since this page was opened, so reload it.";

const nameOf = (url) => url.split("/").at(-1);

// Hosts let a browser keep a file for minutes, if at all. Plain http and some private windows have no such store.
async function openStore(packs) {
  try {
    const store = await caches.open(`qteach:${new URL(".", packs[0].url).pathname}`);
    const outdated = (await store.keys()).filter(({ url }) => !packs.some((pack) => pack.url === url));
    await Promise.all(outdated.map((request) => store.delete(request)));
    return store;
  } catch {
    return null;
  }
}

async function download(url, received) {
  const stalled = new AbortController();
  let timer = setTimeout(() => stalled.abort(), STALL);
  const pieces = [];
  let response;
  try {
    response = await fetch(url, { signal: stalled.signal });
    const reader = response.body.getReader();
    for (let piece; response.ok && !(piece = await reader.read()).done; ) {
      clearTimeout(timer);
      timer = setTimeout(() => stalled.abort(), STALL);
      pieces.push(piece.value);
      received(piece.value.length);
    }
  } catch {
    throw new Error(NO_CONNECTION);
  } finally {
    clearTimeout(timer);
  }
  if (!response.ok) throw new Error(`The host answered ${response.status} for ${nameOf(url)}. ${response.status === 404 ? REPLACED : "Reload the page to try again."}`);
  return new Blob(pieces);
}

async function kept(store, url) {
  try {
    return await inflate(await (await store.match(url)).blob());
  } catch {
    return null;
  }
}

// A promise of each pack's files. `report(done, total)` is in bytes, and counts only what must be fetched.
export async function fetchPacks(packs, report) {
  const store = await openStore(packs);
  let [done, total] = [0, 0];
  return packs.map(async ({ url, size }) => {
    const known = await kept(store, url);
    if (known) return known;
    total += size;
    report(done, total);
    const blob = await download(url, (bytes) => report((done += bytes), total));
    const files = await inflate(blob).catch(() => {
      throw new Error(`${nameOf(url)} arrived damaged. If this network asks you to sign in, do so, and reload the page.`);
    });
    store?.put(url, new Response(blob)).catch(() => {}); // It may be full.
    return files;
  });
}
