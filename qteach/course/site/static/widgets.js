// A small host for widgets: anywidget's front-end modules, and ipywidgets' boxes of them.
// A model can exist before Python does. What it sends is then kept until Python has made its twin.

const REFERENCE = "IPY_MODEL_";
const same = (a, b) => a === b || JSON.stringify(a) === JSON.stringify(b);

class Model {
  id = null; // while it has no twin
  #state;
  #post;
  #listeners = new Map();
  #unsaved = {};
  #saved = {}; // all that the page has ever told Python
  #unsent = [];

  constructor(state, post) {
    this.#state = state;
    this.#post = post;
  }

  get names() {
    return Object.keys(this.#state);
  }

  get(name) {
    return this.#state[name];
  }

  set(name, value) {
    this.#unsaved[name] = value;
    this.change({ [name]: value });
  }

  save_changes() {
    const state = this.#unsaved;
    this.#unsaved = {};
    Object.assign(this.#saved, state);
    if (this.id) this.#post({ kind: "update", id: this.id, state }, []);
  }

  send(content, _callbacks, buffers = []) {
    if (this.id) this.#post({ kind: "custom", id: this.id, content }, buffers);
    else if (!this.#unsent.some(([earlier]) => same(earlier, content))) this.#unsent.push([content, buffers]);
  }

  on(event, callback) {
    this.#listeners.set(event, [...(this.#listeners.get(event) ?? []), callback]);
  }

  off(event, callback) {
    this.#listeners.set(event, (this.#listeners.get(event) ?? []).filter((other) => other !== callback));
  }

  emit(event, ...details) {
    for (const callback of this.#listeners.get(event) ?? []) callback(...details);
  }

  change(state) {
    const changed = Object.keys(state).filter((name) => !same(state[name], this.#state[name]));
    Object.assign(this.#state, state);
    for (const name of changed) this.emit(`change:${name}`);
  }

  // Take the place of a model that Python has just made. What the student did meanwhile comes first.
  replace(twin) {
    this.id = twin.id;
    this.#post({ kind: "update", id: this.id, state: this.#saved }, []);
    this.change({ ...twin.#state, ...this.#saved });
    for (const [content, buffers] of this.#unsent.splice(0)) this.send(content, undefined, buffers);
  }
}

const modules = new Map(); // by their source
const styles = new Set();

function load(source) {
  if (!modules.has(source)) modules.set(source, import(URL.createObjectURL(new Blob([source], { type: "text/javascript" }))));
  return modules.get(source);
}

function addStyles(css) {
  if (!css || styles.has(css)) return;
  styles.add(css);
  document.body.append(Object.assign(document.createElement("style"), { textContent: css }));
}

class View {
  el = document.createElement("div");
  #model;
  #cleanups = [];
  #isRemoved = false;

  constructor(model, parent, widgets) {
    this.#model = model;
    parent.append(this.el);
    this.#follow("change:_dom_classes", () => (this.el.className = ["qteach-widget", ...model.get("_dom_classes")].join(" ")));
    this.#listen("close", () => this.remove());
    this.#lay(widgets.get(model.get("layout")));
    this.drawn = model.get("_esm") ? this.#render() : this.#fillBox(widgets);
  }

  #listen(event, callback) {
    this.#model.on(event, callback);
    this.#cleanups.push(() => this.#model.off(event, callback));
  }

  #follow(event, callback) {
    this.#listen(event, callback);
    callback();
  }

  #lay(layout) {
    for (const name of layout?.names ?? []) {
      if (!name.startsWith("_") && layout.get(name)) this.el.style.setProperty(name.replaceAll("_", "-"), layout.get(name));
    }
  }

  async #render() {
    const model = this.#model;
    addStyles(model.get("_css"));
    const module = await load(model.get("_esm"));
    if (this.#isRemoved) return;
    // As in anywidget, a view's listeners go with it.
    const own = { on: (event, callback) => this.#listen(event, callback) };
    for (const name of ["get", "set", "save_changes", "send", "off"]) own[name] = model[name].bind(model);
    const cleanup = module.default.render({ model: own, el: this.el });
    if (cleanup) this.#cleanups.push(cleanup);
  }

  #fillBox(widgets) {
    const views = new Map(); // by reference
    this.el.dataset.box = this.#model.get("_model_name");
    this.#follow("change:children", () => {
      const children = this.#model.get("children").filter((child) => widgets.get(child));
      for (const [child, view] of views) {
        if (children.includes(child)) continue;
        view.remove();
        views.delete(child);
      }
      children.forEach((child, i) => {
        if (!views.has(child)) views.set(child, new View(widgets.get(child), this.el, widgets));
        if (this.el.children[i] !== views.get(child).el) this.el.insertBefore(views.get(child).el, this.el.children[i]);
      });
    });
    this.#cleanups.push(() => views.forEach((view) => view.remove()));
    return Promise.all([...views.values()].map((view) => view.drawn));
  }

  remove() {
    this.#isRemoved = true;
    for (const cleanup of this.#cleanups.splice(0)) cleanup();
    this.el.remove();
  }
}

export class Widgets {
  #models = new Map();
  #post;

  // `post(message, buffers)` reaches Python.
  constructor(post) {
    this.#post = post;
  }

  // By its id, or by a reference in another's state.
  get(id) {
    return this.#models.get(id?.replace(REFERENCE, ""));
  }

  early(state) {
    return new Model(state, this.#post);
  }

  adopt(model, id) {
    model.replace(this.get(id));
    this.#models.set(id, model);
  }

  view(model, parent) {
    return model ? new View(model, parent, this) : null; // It may have been closed already.
  }

  // Python has gone. Its successor will make twins again.
  disconnect() {
    for (const model of this.#models.values()) {
      model.id = null;
      model.emit("comm_live_update");
    }
    this.#models.clear();
  }

  receive({ kind, id, state, content }) {
    if (kind === "open") this.#models.set(id, Object.assign(this.early(state), { id }));
    const model = this.#models.get(id);
    if (kind === "update") model?.change(state);
    else if (kind === "custom") model?.emit("msg:custom", content, []);
    else if (kind === "close") {
      model?.emit("close");
      this.#models.delete(id);
    }
  }
}
