// Gives each output the classes that essay.css goes by. Firefox 115 has no selector for what an element holds.
addEventListener("DOMContentLoaded", () => {
  const EMPTY_PATIENCE = 10000; // milliseconds, for somebody's widget that draws nothing
  const essay = document.querySelector(".qteach-essay");
  if (!essay) return; // The page was cut off before it.

  // What follows a widget waits until that has appeared: see `pending` in frame.html.j2.
  function release(output) {
    const pending = output.nextElementSibling;
    if (!pending?.matches(".qteach-pending")) return;
    const views = [...output.querySelectorAll(".jp-OutputArea-output > *")];
    if (views.some((view) => view.matches(".jupyter-widgets, :not(:empty)"))) pending.remove();
    else if (views.length) setTimeout(() => pending.remove(), EMPTY_PATIENCE);
  }

  function classify(output) {
    const widgets = [...output.querySelectorAll(".qt")];
    const open = widgets.filter((widget) => widget.matches('.qt-prediction[data-status="open"]:not([data-held])'));
    const onlyCards = widgets.length > 0 && widgets.every((widget) => widget.closest(".qt-card"));
    release(output);
    output.classList.toggle("qteach-narrow", onlyCards);
    output.classList.toggle("qteach-gate", open.length > 0 || Boolean(output.querySelector(".qteach-asks")));
    for (const widget of widgets) widget.classList.toggle("qt-last-open", widget === open.at(-1));
  }

  // An observer is called before the next paint, so nothing that should be held back is ever seen.
  for (const output of essay.querySelectorAll(".qteach-wide")) {
    const observer = new MutationObserver((changes) => {
      if (changes.some(({ target }) => !target.closest(".qt-lab"))) classify(output);
    });
    observer.observe(output, { subtree: true, childList: true, attributeFilter: ["data-status", "data-held"] });
    classify(output); // A page of the static site may have filled it already.
  }

  for (const nav of essay.querySelectorAll(".qteach-prose > .qteach-nav")) {
    nav.parentElement.classList.add("qteach-with-nav");
  }
});
