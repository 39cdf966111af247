// The sandbox's tabs, and its link.
import { button, html, keepKeys, setText } from "./dom.js";

function render({ model, el }) {
  const tabs = model.get("titles").map(([key, title]) => button(title, () => model.send({ open: key }), { "data-lab": key }));
  const address = html("input", { type: "text", readonly: true, "aria-label": "Link to this lab", hidden: true });
  const said = html("span", { role: "status" });
  const reports = html("div", { class: "qt-error", role: "alert" });
  const link = () => location.origin + location.pathname + model.get("query");

  async function copy() {
    try {
      await navigator.clipboard.writeText(link());
      setText(said, "Copied.");
    } catch {
      // Browsers keep the clipboard from a page that is served over plain HTTP, as in most classrooms.
      Object.assign(address, { hidden: false, value: link() });
      address.select();
      setText(said, "Copy this link:");
    }
  }

  function draw() {
    const open = new URLSearchParams(model.get("query")).get("lab");
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.dataset.lab === open);
    const lines = model.get("reports").map((report) => html("li", {}, report));
    reports.replaceChildren(...(lines.length ? ["Part of the link was ignored:", html("ul", {}, lines)] : []));
    address.value = link();
    if (address.hidden) setText(said, "");
  }

  const root = html(
    "div",
    { class: "qt qt-tabs" },
    html("div", { role: "group", "aria-label": "Labs" }, tabs, button("Copy link", copy, { class: "qt-copy" }), said, address),
    reports,
  );
  keepKeys(root);
  el.append(root);
  model.on("change:query", draw);
  model.on("change:reports", draw);
  draw();
  model.send({ follow: location.search });
}

export default { render };
