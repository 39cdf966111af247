// A chart as a file: its picture as PNG, its data as CSV.
import { download } from "./dom.js";

const fileName = (title) => title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "") || "chart";

function cell(value) {
  if (typeof value !== "string") return value ?? "";
  // A spreadsheet would run a name that starts like a formula.
  return `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
}

export function saveCsv({ title, x, y, series }) {
  const unit = (axis) => axis.label + (axis.percent ? " (fraction)" : "");
  const rows = [["series", unit(x), unit(y), "low", "high", "reliable"]];
  for (const one of series) {
    one.x.forEach((at, i) => {
      const reliable = one.hollow.length ? !one.hollow[i] : null;
      rows.push([one.label || one.name || "", x.names[at] ?? at, one.y[i], one.low?.[i], one.high?.[i], reliable]);
    });
  }
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  download(`${fileName(title)}.csv`, new Blob(["\ufeff", text], { type: "text/csv" }));
}

// The picture as a canvas, with the page's colours written into it.
export async function picture(drawing, title, zoom = 2) {
  const copy = drawing.cloneNode(true);
  const originals = drawing.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((element, i) => {
    const style = getComputedStyle(originals[i]);
    for (const name of ["fill", "stroke", "font-size", "font-family", "font-weight", "paint-order", "stroke-width"]) {
      element.style.setProperty(name, style.getPropertyValue(name));
    }
  });
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(copy))}`;
  await image.decode();

  const style = getComputedStyle(drawing);
  const [margin, heading] = [10, 30];
  const canvas = document.createElement("canvas");
  canvas.width = (image.width + 2 * margin) * zoom;
  canvas.height = (image.height + heading + margin) * zoom;
  const pen = canvas.getContext("2d");
  pen.fillStyle = style.getPropertyValue("--qt-paper");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(zoom, zoom);
  pen.fillStyle = style.color;
  pen.font = `600 14px ${style.fontFamily}`;
  pen.fillText(title, margin, 20, image.width);
  pen.drawImage(image, margin, heading);
  return canvas;
}

export async function savePng(drawing, title) {
  (await picture(drawing, title, 3)).toBlob((blob) => download(`${fileName(title)}.png`, blob));
}
