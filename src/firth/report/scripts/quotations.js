// Passages, where the page was asked to hold them.

import { html } from "firth/dom";

/** @typedef {{before: string, match: string, after: string, source: string, slice: string}} Quotation */

/** @param {Quotation[]} all @param {string} slice */
export function quotations(all, slice) {
  return all
    .filter((own) => own.slice === slice)
    .map(({ before, match, after, source }) =>
      html(
        "blockquote",
        { dir: "auto" },
        `…${before}`,
        html("mark", {}, match),
        `${after}… `,
        html("cite", {}, source),
      ),
    );
}
