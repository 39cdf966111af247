// What a page's worker and the build's rehearsal both do to Pyodide.

const SIGINT = 2;
const LOOK_EVERY = 100; // milliseconds

// So that a set has the same order in the page as in the build, and a question made from one is the same.
export const ENVIRONMENT = { PYTHONHASHSEED: "0" };

// The files of a pack, by path: see packs.py. A damaged one fails gzip's checksum.
export async function inflate(blob) {
  const stream = blob.stream().pipeThrough(new DecompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let at = bytes.indexOf("\n".charCodeAt(0)) + 1;
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, at)));
  return new Map(index.map(([path, length]) => [path, bytes.subarray(at, (at += length))]));
}

export function install({ FS }, packs) {
  const folders = new Set();
  for (const [path, content] of packs.flatMap((files) => [...files])) {
    const folder = path.slice(0, path.lastIndexOf("/"));
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(path, content, { canOwn: true });
  }
}

// Raises KeyboardInterrupt whenever `shouldStop()` is true. Pyodide expects shared memory for this, which
// needs headers that a static host does not send. All that it does with that memory is read and clear a cell.
export function interruptWhen(pyodide, shouldStop) {
  let next = 0;
  pyodide.setInterruptBuffer({
    get 0() {
      if (performance.now() < next) return 0;
      next = performance.now() + LOOK_EVERY;
      return shouldStop() ? SIGINT : 0;
    },
    set 0(_) {},
  });
}
