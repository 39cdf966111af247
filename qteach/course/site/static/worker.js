// Python's own thread. It starts Pyodide, and passes messages between the page and browser/kernel.py.
import { fetchPacks } from "./fetching.js";
import { ENVIRONMENT, install, interruptWhen } from "./python.js";

const NO_WEBASSEMBLY = "WebAssembly is turned off in this browser, as it is in Safari’s Lockdown Mode.";
const UNSUPPORTED = "This browser cannot run it. Update the browser, or use another";
const HOME = new URL("pyodide/", import.meta.url).href; // Pyodide asks for files here, which the pack holds.

let pyodide;
let receive;

const importFrom = (bytes) => import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })));

async function loadRuntime(files) {
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map((name) => importFrom(files.get(name))));
  const fetchOther = self.fetch;
  self.fetch = async (address, options) => {
    const name = String(address).replace(HOME, "");
    if (!files.has(name)) return fetchOther(address, options);
    return new Response(files.get(name), { headers: { "Content-Type": name.endsWith(".wasm") ? "application/wasm" : "" } });
  };
  // If the browser refuses its WebAssembly, Pyodide only logs a warning, and waits for ever.
  const instantiate = WebAssembly.instantiateStreaming;
  const refused = new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = (...details) =>
      instantiate(...details).catch((error) => reject(new Error(`${UNSUPPORTED} (${error.message.slice(0, 100)}).`)));
  });
  try {
    return await Promise.race([loadPyodide({ indexURL: HOME, createPyodideModule, env: { ...ENVIRONMENT } }), refused]);
  } finally {
    self.fetch = fetchOther;
    WebAssembly.instantiateStreaming = instantiate;
  }
}

async function start({ lesson, packs, maxTouchPoints }) {
  // Pyodide avoids some WebAssembly on iOS. An iPad calls itself a Mac, so it looks for this, which a worker lacks.
  navigator.maxTouchPoints ??= maxTouchPoints;
  if (typeof WebAssembly !== "object") throw new Error(NO_WEBASSEMBLY);
  const [runtime, ...others] = await fetchPacks(packs, (done, total) => postMessage({ kind: "fetching", done, total }));
  const fetched = Promise.all([runtime, ...others]).then(() => postMessage({ kind: "starting" }));
  let files;
  [pyodide, files] = await Promise.all([runtime.then(loadRuntime), Promise.all(others), fetched]);
  install(pyodide, files);
  receive = pyodide.pyimport("qteach.course.site.browser.kernel.connect")(lesson, (json) => postMessage(json));
  postMessage({ kind: "done", error: "" });
}

function exists(address) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

// A student's code runs for as long as the address `leave` exists. It is told once to stop.
function pass({ buffers = [], leave, ...message }) {
  let hasBeenTold = false;
  if (leave) interruptWhen(pyodide, () => !hasBeenTold && (hasBeenTold = !exists(leave)));
  try {
    receive(JSON.stringify(message), ...buffers.map((view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength)));
  } catch (error) {
    if (error.type !== "KeyboardInterrupt") throw error;
    postMessage({ kind: "done", error: "Stopped." }); // It came just as the code began or ended.
  } finally {
    if (leave) pyodide.setInterruptBuffer(undefined);
  }
}

onmessage = async ({ data }) => {
  try {
    if (data.kind === "start") await start(data);
    else pass(data);
  } catch (error) {
    postMessage({ kind: "lost", why: String(error?.message ?? error).trim().split("\n").at(-1).slice(0, 300) });
  }
};
