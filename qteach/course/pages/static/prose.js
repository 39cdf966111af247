// A lesson's text: a wide table scrolls, a link to a file downloads it, and a front page's queue starts.
const demoScript = document.currentScript.src.replace(/prose\.js$/, "demo.js");
addEventListener("DOMContentLoaded", () => {
  if (document.querySelector(".qteach-demo")) import(demoScript).catch(() => {}); // The page is whole without it.
  for (const table of document.querySelectorAll(".qteach-prose table")) {
    const scroller = Object.assign(document.createElement("div"), { className: "qteach-table" });
    table.replaceWith(scroller);
    scroller.append(table);
  }
  // Voilà ends the kernel as soon as a link is followed, even if that only starts a download.
  for (const link of document.querySelectorAll(".qteach-prose a[href]")) {
    if (link.protocol === "mailto:" || /\.(csv|json|pdf|tsv|txt|zip)$/i.test(link.pathname)) {
      if (link.origin === location.origin) link.download = "";
      else link.target = "_blank";
    }
  }
});
