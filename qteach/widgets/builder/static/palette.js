// The palette. A press adds a piece beside what is picked. A drag puts it down, or onto what it is to follow.
import { html } from "../../shared/static/dom.js";
import { hasWandered } from "./gestures.js";

function pieceButton({ name, about, icon }, scene, clock) {
  const picture = html("span", { class: "qt-icon" });
  picture.innerHTML = icon; // It is drawing/diagram.py's own, with no text in it.
  const ghost = html("span", { class: "qt-ghost" }, picture.cloneNode(true));
  const words = name[0].toUpperCase() + name.slice(1);
  const el = html("button", { type: "button", title: about, "aria-label": `Add a ${name}` }, picture, words);
  let first = null;
  let wasDragged = false;

  function drop(event) {
    if (!scene.frame.contains(el.getRootNode().elementFromPoint(event.clientX, event.clientY))) return;
    const onto = scene.nameAt(event);
    const { x, y } = scene.viewport.pointAt(event);
    clock.act("add", name, ...(onto === undefined ? [null, [x, y]] : [onto]));
  }

  function release(event) {
    ghost.remove();
    if (first && wasDragged && event.type === "pointerup") drop(event);
    first = null;
    setTimeout(() => (wasDragged = false)); // The click that ends a drag comes first.
  }

  el.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    first = event;
    el.setPointerCapture(event.pointerId);
  });
  el.addEventListener("pointermove", (event) => {
    if (!first || !(wasDragged ||= hasWandered(first, event))) return;
    const bench = el.closest(".qt-bench");
    const { left, top } = bench.getBoundingClientRect();
    if (!ghost.isConnected) bench.append(ghost);
    ghost.style.translate = `${event.clientX - left}px ${event.clientY - top}px`;
  });
  el.addEventListener("pointerup", release);
  el.addEventListener("pointercancel", release);
  el.addEventListener("click", () => wasDragged || clock.act("add", name));
  return el;
}

export function palette(pieces, scene, clock) {
  return html("div", { class: "qt-palette", role: "group", "aria-label": "Components" }, pieces.map((piece) => pieceButton(piece, scene, clock)));
}
