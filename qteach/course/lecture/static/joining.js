// How to join: the QR code and the address, or why phones cannot.
import { html } from "../../../widgets/shared/static/dom.js";

const CHOSEN = "qteach-room-host";

function remembered() {
  try {
    return localStorage.getItem(CHOSEN);
  } catch {
    return null;
  }
}

// Nobody needs to type the scheme. A long address breaks before its path.
function shortAddress(url) {
  const { host, pathname } = new URL(url);
  return [html("span", {}, host), html("wbr"), html("span", {}, pathname)];
}

// `el` is the code with its address, and `picker` offers the others if the machine has several.
export class Joining {
  el = html("div", { class: "qt-room-join" });
  picker = html("label", { class: "qt-room-picker", hidden: true });
  #link;
  #path = null;

  constructor(link) {
    this.#link = link;
  }

  // The machine may have joined another network since it was last asked.
  forget() {
    this.#path = null;
  }

  async update() {
    const { path } = this.#link.state;
    if (path === this.#path) return;
    this.#path = path;
    try {
      this.#offer(await this.#link.get("addresses"));
    } catch {
      this.forget(); // The screen says that the server is silent, and this is tried again.
    }
  }

  #offer({ addresses, warning }) {
    this.picker.hidden = addresses.length < 2;
    if (warning) {
      const trial = html("a", { href: this.#link.state.path, target: "_blank" }, "open a phone’s page here");
      const paragraphs = [html("p", {}, warning), html("p", {}, "To rehearse, ", trial, ".")];
      this.el.replaceChildren(html("div", { class: "qt-room-warning" }, paragraphs));
      return;
    }
    const hosts = addresses.map(({ url }) => new URL(url).host);
    const select = html("select", {}, hosts.map((host) => html("option", {}, host)));
    select.selectedIndex = Math.max(hosts.indexOf(remembered()), 0);
    select.addEventListener("change", () => {
      this.#show(addresses[select.selectedIndex]);
      try {
        localStorage.setItem(CHOSEN, select.value);
      } catch {
        // The choice lasts until the screen closes.
      }
    });
    this.picker.replaceChildren("If phones cannot connect, try another address: ", select);
    this.#show(addresses[select.selectedIndex]);
  }

  #show({ url, qr }) {
    const address = html("p", { class: "qt-room-address" }, shortAddress(url));
    this.el.replaceChildren(html("img", { src: qr, alt: `QR code for ${url}` }), address);
  }
}
