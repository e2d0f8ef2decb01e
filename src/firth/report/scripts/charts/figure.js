// A picture with its title and its key, on the page and as a file that can stand alone.

import { html, note, svg } from "firth/core/dom";
import { download, toolbar } from "firth/parts/save";

/** @typedef {{shape: "dot" | "line" | "area", style: string, text: string}} KeyEntry `style` has the classes of page.css. */
/** @typedef {{title: string, key?: KeyEntry[], explanation: string}} Caption */

const STYLES = [
  ...["fill", "stroke", "stroke-width", "stroke-linecap", "stroke-linejoin", "stroke-dasharray"],
  ...["opacity", "font-family", "font-size", "font-weight", "text-anchor", "dominant-baseline"],
  "paint-order",
];
const MARGIN = 14;
const SWATCH_WIDTH = 26;
const LINE_HEIGHT = 1.35;
const PNG_SCALE = 4; // Enough for 300 dots to the inch, in a column of a journal.

const ruler = /** @type {CanvasRenderingContext2D} */ (html("canvas").getContext("2d"));

/** Draw the sample of a key's entry, 18 wide and centred on y. @param {KeyEntry} entry */
function swatch({ shape, style }, x = 0, y = 0) {
  if (shape === "dot") return svg("circle", { cx: x + 9, cy: y, r: 4.5, class: style });
  if (shape === "line") return svg("line", { x1: x, x2: x + 18, y1: y, y2: y, class: style });
  return svg("rect", { x, y: y - 6, width: 18, height: 12, class: style });
}

/** @param {KeyEntry[]} key */
export function keyList(key) {
  const items = key.map((entry) => {
    const sample = svg("svg", { viewBox: "0 -7 18 14", "aria-hidden": "true" }, swatch(entry));
    return html("li", {}, sample, entry.text);
  });
  return items.length > 0 && html("ul", { class: "key" }, ...items);
}

/** Break a text into lines that fit a width. @param {string} text @param {string} font @param {number} width */
function wrapped(text, font, width) {
  ruler.font = `${font} system-ui, sans-serif`;
  const lines = [""];
  for (const word of text.split(" ")) {
    const last = lines[lines.length - 1];
    const longer = last ? `${last} ${word}` : word;
    if (last && ruler.measureText(longer).width > width) lines.push(word);
    else lines[lines.length - 1] = longer;
  }
  return lines;
}

/** Lay out a copy of a picture between its title and its key. @param {SVGSVGElement} picture @param {Caption} caption */
function standingAlone(picture, { title, key = [], explanation }) {
  const { width, height } = picture.viewBox.baseVal;
  const sheet = svg("svg", { class: "on-paper" });
  let bottom = MARGIN;
  /** @param {string} text @param {number} size */
  const write = (text, size, weight = 400, indent = 0) => {
    for (const line of wrapped(text, `${weight} ${size}px`, width - indent)) {
      const place = { x: MARGIN + indent, y: bottom + size };
      sheet.append(svg("text", { ...place, "font-size": size, "font-weight": weight }, line));
      bottom += LINE_HEIGHT * size;
    }
    bottom += size / 3;
  };

  write(title, 15, 700);
  const place = { transform: `translate(${MARGIN} ${bottom})` };
  const parts = [...picture.children].map((part) => part.cloneNode(true));
  sheet.append(svg("g", { ...place, class: picture.getAttribute("class") ?? "" }, ...parts));
  bottom += height + MARGIN / 2;
  for (const entry of key) {
    sheet.append(swatch(entry, MARGIN, bottom + 8));
    write(entry.text, 12, 400, SWATCH_WIDTH);
  }
  write(explanation, 12);
  write(`From “${document.title}”, made with firth.`, 10);

  const size = { width: width + 2 * MARGIN, height: Math.ceil(bottom + MARGIN / 2) };
  sheet.prepend(svg("title", {}, title), svg("rect", { ...size, class: "ground" }));
  sheet.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
  for (const [name, length] of Object.entries(size)) sheet.setAttribute(name, String(length));
  return sheet;
}

/** Write an SVG file, with the styles that the page has on white paper. @param {SVGSVGElement} sheet */
function svgFile(sheet) {
  document.body.append(sheet);
  const parts = [...sheet.querySelectorAll("*")];
  const styles = parts.map((part) => {
    const style = getComputedStyle(part);
    return STYLES.map((name) => [name, style.getPropertyValue(name)]);
  });
  sheet.remove();
  parts.forEach((part, index) => {
    for (const [name, value] of styles[index]) part.setAttribute(name, value);
  });
  const text = new XMLSerializer().serializeToString(sheet);
  // biome-ignore lint/suspicious/noControlCharactersInRegex: XML cannot hold them.
  return new Blob([text.replace(/[\0-\x08\v\f\x0e-\x1f]/g, "\ufffd")], { type: "image/svg+xml" });
}

/** @param {SVGSVGElement} picture @param {() => Caption} caption */
export function pictureButtons(picture, caption) {
  const drawing = () => svgFile(standingAlone(picture, caption()));
  const savePng = async () => {
    const { title } = caption();
    const image = html("img", { src: URL.createObjectURL(drawing()) });
    await image.decode();
    const size = { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height };
    const canvas = html("canvas", size);
    canvas.getContext("2d")?.drawImage(image, 0, 0, size.width, size.height);
    canvas.toBlob((blob) => blob && download(blob, title, "png"));
    URL.revokeObjectURL(image.src);
  };
  const saveSvg = () => download(drawing(), caption().title, "svg");
  return [
    html("button", { click: savePng, class: "save-png" }, "Save PNG"),
    html("button", { click: saveSvg, class: "save-svg" }, "Save SVG"),
  ];
}

/**
 * Show a picture with its caption, and with buttons that save it.
 * @param {SVGSVGElement} picture @param {Caption} caption @param {Node[]} moreButtons
 */
export function figure(picture, caption, ...moreButtons) {
  picture.setAttribute("aria-label", caption.title);
  return html(
    "figure",
    {},
    html("figcaption", {}, caption.title),
    picture,
    keyList(caption.key ?? []),
    note(caption.explanation),
    toolbar(...pictureButtons(picture, () => caption), ...moreButtons),
  );
}
