// Passages from the corpus. A page has them only if the user asked for them.

import { html } from "firth/core/dom";

/** @typedef {{before: string, match: string, after: string, source: string, slice: string}} Quotation */

/** Show those of one slice or group. @param {Quotation[]} all @param {string} slice */
export function quotations(all, slice) {
  return all
    .filter((quotation) => quotation.slice === slice)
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
