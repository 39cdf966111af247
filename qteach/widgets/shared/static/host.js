// What kind of page a widget is on. `hosting` is the record of ../hosting.py.

// A served page and a page of the static site have no cells for the student to run.
export const hasCells = () => !document.body.dataset.voila && document.body.dataset.hosting !== "site";

// On the static site, what a silent Python is doing: "starting", or "busy" with the student's own code.
export const pythonIs = () => document.body.dataset.python;

// The path of the Jupyter server, with a slash at each end.
export function basePath() {
  const config = document.getElementById("jupyter-config-data")?.textContent;
  return new URL((config && JSON.parse(config).baseUrl) || "/", "http://localhost").pathname;
}

function decoded(path) {
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // A notebook's own name may hold a lone %.
  }
}

// One name for all the addresses of a lesson. Binder makes up a new user at each launch, but a hub's
// users are people, who may share a browser.
export function lessonAt(path, hosting) {
  const name = decoded(path).replace("/voila/render/", "/").replace(/\/$/, "/index.ipynb");
  const isThrowaway = hosting.kind !== "hub" && /\/user\/[^/]+\/$/.test(basePath());
  return isThrowaway ? name.replace(/^.*?\/user\/[^/]+\//, "/") : name;
}

// JupyterLab's address need not say which notebook a widget is in, but its widget manager knows.
export function lessonOf(model) {
  const hosting = model.get("_hosting");
  // By its notebook's name, as when it is served: some hosts give a page an address without ".html".
  if (hosting.kind === "site") return decoded(new URL(".", location.href).pathname) + model.get("_notebook");
  if (!hasCells()) return lessonAt(location.pathname, hosting);
  const path = model.widget_manager?.context?.path;
  if (path) return lessonAt(basePath() + encodeURI(path), hosting);
  return model.get("_notebook") || location.pathname;
}
