// Making elements. A string child is always text, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export const uniqueName = () => `qt-${Math.random().toString(36).slice(2)}`;

export function button(label, onclick, attributes = {}) {
  return html("button", { type: "button", onclick, ...attributes }, label);
}

// Writing the same text again would lose a selection and make a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10000);
}

// JupyterLab would take keys such as the arrows as commands for the notebook. Some of its shortcuts match
// the focused element itself, so a mark on an ancestor is not enough.
export function keepKeys(root) {
  // The window hears a key before JupyterLab does. Ctrl+S and its like go through, and the editing keys stay.
  const decide = ({ target, ctrlKey, metaKey, key }) => {
    const isCommand = (ctrlKey || metaKey) && /^[^acvxyz]$/i.test(key);
    if (root.contains(target)) target.toggleAttribute("data-lm-suppress-shortcuts", !isCommand);
  };
  root.addEventListener("focusin", () => addEventListener("keydown", decide, true));
  root.addEventListener("focusout", () => removeEventListener("keydown", decide, true));
}
