// Typesets the maths in job.texts, which has a list for each notebook, so that a page needs no script for it.
import { createRequire } from "node:module";
import { join } from "node:path";
import { finish, job } from "./job.js";

const MathJax = await createRequire(import.meta.url)(join(job.modules, "mathjax")).init({
  loader: { load: ["input/tex-full", "output/chtml", "a11y/assistive-mml"] },
  tex: { inlineMath: [["$", "$"], ["\\(", "\\)"]] }, // as in Voilà
  chtml: { fontURL: "fonts", matchFontHeight: false }, // site.css matches it
});
const { startup } = MathJax;

// Each text as a list of pieces: { text } and { html }.
function typeset(texts) {
  // A reader for each notebook, which keeps its labels and macros to itself.
  startup.input = startup.getInputJax();
  const page = startup.getDocument();
  return texts.map((text) => {
    const pieces = [];
    let done = 0;
    for (const { math, display, start, end } of startup.input[0].findMath([text])) {
      pieces.push({ text: text.slice(done, start.n) });
      const isEscapedDollar = display === null;
      pieces.push(isEscapedDollar ? { text: math } : { html: startup.adaptor.outerHTML(page.convert(math, { display })) });
      done = end.n;
    }
    return [...pieces, { text: text.slice(done) }];
  });
}

const pieces = job.texts.map(typeset);
finish({ pieces, styles: startup.adaptor.textContent(MathJax.chtmlStylesheet()) });
