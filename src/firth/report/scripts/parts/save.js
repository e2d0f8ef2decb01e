// Saving tables and pictures.

import { html, svg } from "firth/core/dom";

const STYLES = [
  ...["fill", "stroke", "stroke-width", "stroke-linecap", "stroke-linejoin", "opacity"],
  ...["font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline", "paint-order"],
];

/** @param {Blob} blob @param {string} name */
function download(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** An apostrophe keeps a spreadsheet from running a word as a formula. @param {unknown} value */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(/(^|;)(?=[\s"]*[-+=@])/g, "$1'").replaceAll('"', '""')}"`;
}

/** @param {() => unknown[][]} rows @param {string} name */
export function csvButton(rows, name) {
  const click = () => {
    const lines = rows().map((row) => `${row.map(csvCell).join()}\r\n`);
    // Without a byte order mark, Excel misreads UTF-8.
    download(new Blob(["\ufeff", ...lines], { type: "text/csv" }), `${name}.csv`);
  };
  return html("button", { click, "aria-label": `Save CSV: ${name}` }, "Save CSV");
}

/** Write a picture as an SVG file, with the page's styles in it. @param {SVGSVGElement} picture */
function svgText(picture) {
  const copy = /** @type {SVGSVGElement} */ (picture.cloneNode(true));
  const copies = copy.querySelectorAll("*");
  picture.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(element);
    for (const name of STYLES) copies[index].setAttribute(name, style.getPropertyValue(name));
  });
  const { x, y, width, height } = picture.viewBox.baseVal;
  const fill = getComputedStyle(document.body).backgroundColor;
  copy.prepend(svg("rect", { x, y, width, height, fill }));
  copy.setAttribute("width", String(width));
  copy.setAttribute("height", String(height));
  // biome-ignore lint/suspicious/noControlCharactersInRegex: XML cannot hold them.
  return new XMLSerializer().serializeToString(copy).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd");
}

/** @param {() => SVGSVGElement} picture @param {string} name */
export function pictureButtons(picture, name) {
  const drawing = () => new Blob([svgText(picture())], { type: "image/svg+xml" });
  const savePng = async () => {
    const image = html("img", { src: URL.createObjectURL(drawing()) });
    await image.decode();
    const canvas = html("canvas", { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob((blob) => blob && download(blob, `${name}.png`));
    URL.revokeObjectURL(image.src);
  };
  const saveSvg = () => download(drawing(), `${name}.svg`);
  return [
    html("button", { click: saveSvg, "aria-label": `Save SVG: ${name}` }, "Save SVG"),
    html("button", { click: savePng, "aria-label": `Save PNG: ${name}` }, "Save PNG"),
  ];
}

/** Put a picture in a figure, with buttons that save it. @param {SVGSVGElement} picture @param {string} name */
export function withButtons(picture, name) {
  const tools = html("div", { class: "tools" }, ...pictureButtons(() => picture, name));
  return html("figure", {}, picture, tools);
}
