// Saving files, each under a name that says what it shows.

import { html } from "firth/core/dom";

const LONGEST_NAME = 60; // In letters, of which each may take four bytes.

/** Turn a title into a name that every system accepts. @param {string} title */
function fileName(title) {
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["firth"];
  const kept = words.filter((word) => word !== "the").join("-");
  const room = new Blob([kept]).size === kept.length ? 2 * LONGEST_NAME : LONGEST_NAME;
  return [...kept].slice(0, room).join("");
}

/** @param {Blob} blob @param {string} title @param {string} suffix */
export function download(blob, title, suffix) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: `${fileName(title)}.${suffix}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** An apostrophe keeps a spreadsheet from running a word as a formula. @param {unknown} value */
function csvCell(value) {
  if (typeof value !== "string") return String(value ?? "");
  return `"${value.replace(/(^|;)(?=[\s"]*[-+=@])/g, "$1'").replaceAll('"', '""')}"`;
}

/** @param {() => {title: string, rows: unknown[][]}} table The first row has the headings. */
export function csvButton(table) {
  const click = () => {
    const { title, rows } = table();
    const lines = rows.map((row) => `${row.map(csvCell).join()}\r\n`);
    // Without a byte order mark, Excel misreads UTF-8.
    download(new Blob(["\ufeff", ...lines], { type: "text/csv" }), title, "csv");
  };
  return html("button", { click, class: "save-csv" }, "Save table (CSV)");
}

/** @param {Node[]} buttons */
export function toolbar(...buttons) {
  return html("div", { class: "tools" }, ...buttons);
}
