// The table of tested words, which can be sorted, filtered, printed and saved. Its sorting and its
// filters are kept in the address.

import { amend, get, go, watch } from "firth/core/address";
import { byId, html, inputById, show } from "firth/core/dom";
import { formatNumber, quoted } from "firth/core/wording";
import { csvButton } from "firth/parts/save";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name
 * @property {string} [about] What it means, for the list above the table.
 * @property {(item: T) => string | number | null} value What is saved, and sorted by.
 * @property {(item: T) => number | null} [order] What is sorted by, if that is not the value.
 * @property {(item: T) => import("firth/core/dom").Child} [cell] What is shown, if that is not the value.
 * @property {boolean} [isNumber]
 * @property {boolean} [isOnlyShown] It is on the page, but not in the saved file.
 * @property {boolean} [isOnlySaved] It is in the saved file, but not on the page.
 */

/**
 * @template T
 * @typedef {{id: string, name: string, has: (item: T) => boolean}} Subset
 */

const FEWEST_MORE_ROWS = 200;

/** Read which column the table is sorted by, if any, and which way. */
function sorting() {
  const [column, direction] = get("sort").split(",");
  return { column: column ? Number(column) : -1, isAscending: direction === "up" };
}

/** Empty cells come last either way. @template T @param {T[]} items @param {Column<T>} column @param {boolean} isAscending */
function sortedBy(items, column, isAscending) {
  const sign = isAscending ? 1 : -1;
  const keyed = items.map((item) => ({ item, key: (column.order ?? column.value)(item) }));
  keyed.sort((a, b) => {
    if (a.key === b.key) return 0;
    if (a.key === null || b.key === null) return a.key === null ? 1 : -1;
    return a.key > b.key ? sign : -sign;
  });
  return keyed.map(({ item }) => item);
}

/** @template T @param {Column<T>} column @param {number} index */
function heading(column, index) {
  const { column: sortedColumn, isAscending } = sorting();
  const isSorted = sortedColumn === index;
  // A first click puts large numbers first, or words from a to z. A second one reverses that.
  const willDescend = isSorted ? isAscending : column.isNumber;
  const click = () => {
    go({ sort: `${index},${willDescend ? "down" : "up"}` });
    byId(`sort-${index}`).focus();
  };
  const order = isSorted && (isAscending ? "ascending" : "descending");
  return html(
    "th",
    { scope: "col", "aria-sort": order, class: column.isNumber ? "number" : "" },
    html("button", { id: `sort-${index}`, click }, column.name),
    // Where Chromium repeats a heading on later sheets, it leaves buttons blank.
    html("span", { class: "only-in-print" }, column.name),
  );
}

/** @template T @param {T} item @param {Column<T>} column */
function cellOf(item, column) {
  const attributes = { class: column.isNumber ? "number" : "" };
  if (column.cell) return html("td", attributes, column.cell(item));
  const value = column.value(item);
  return html("td", attributes, typeof value === "number" ? formatNumber(value) : value);
}

/** @template T @param {Column<T>[]} columns */
function explanations(columns) {
  return columns
    .filter((column) => column.about)
    .map(({ name, about }) => html("div", {}, html("dt", {}, name), " ", html("dd", {}, about)));
}

/** @template T @param {Subset<T>} subset @param {T[]} items @param {Column<T>["value"]} wordOf */
function radioButton({ id, name, has }, items, wordOf) {
  const change = () => go({ show: id });
  const button = html("input", { type: "radio", name: "show", id: `show-${id}`, change });
  const rows = items.filter(has);
  const words = new Set(rows.map(wordOf)).size;
  let size = formatNumber(words);
  if (words < rows.length) size += `, in ${formatNumber(rows.length)} rows`;
  return html("label", {}, button, ` ${name} (${size})`);
}

/**
 * Fill the page's table. The filter looks at the first column.
 * @template T
 * @param {object} table
 * @param {string} table.subject What it is about, such as "between 1790-1899 and 1900-2021".
 * @param {T[]} table.items
 * @param {Column<T>[]} table.columns
 * @param {Subset<T>[]} table.subsets Those to choose from. The last has all the items.
 * @param {number} table.pageSize
 */
export function startTable({ subject, items, columns, subsets, pageSize }) {
  /** @param {Column<T>} column */
  const isEmpty = (column) => items.every((item) => (column.value(item) ?? "") === "");
  const shownColumns = columns.filter((column) => !column.isOnlySaved && !isEmpty(column));
  const savedColumns = columns.filter((column) => !column.isOnlyShown);
  const filter = inputById("filter");
  const moreButton = byId("more");
  const everything = subsets[subsets.length - 1];
  const subsetAtFirst = items.length > pageSize ? subsets[0] : everything;
  let matching = items;
  let title = "";
  let rowsShown = pageSize;

  function draw(count = rowsShown) {
    const body = html("tbody");
    for (const item of matching.slice(0, count)) {
      body.append(html("tr", {}, ...shownColumns.map((column) => cellOf(item, column))));
    }
    // The title is in the head, so that every printed sheet names the filter.
    const titleCell = html("td", { colspan: shownColumns.length }, title);
    const head = html(
      "thead",
      {},
      html("tr", { class: "only-in-print" }, titleCell),
      html("tr", {}, ...shownColumns.map(heading)),
    );
    show(byId("table"), head, body);
    const status = `Showing ${formatNumber(body.rows.length)} of ${formatNumber(matching.length)}.`;
    show(byId("shown"), matching.length ? status : "Nothing matches.");
    moreButton.hidden = count >= matching.length;
  }

  function readAddress() {
    if (filter.value !== get("filter")) filter.value = get("filter");
    const sought = filter.value.trim().toLowerCase();
    // Whoever types a word wants to find it, whatever its verdict.
    const usual = sought ? everything : subsetAtFirst;
    const subset = subsets.find(({ id }) => id === get("show")) ?? usual;
    inputById(`show-${subset.id}`).checked = true;
    matching = items.filter(
      (item) => subset.has(item) && String(columns[0].value(item)).toLowerCase().includes(sought),
    );
    title = subset.name;
    if (sought) title += `, containing ${quoted(sought)}`;
    title += `, ${subject}`;
    const { column, isAscending } = sorting();
    if (shownColumns[column]) {
      matching = sortedBy(matching, shownColumns[column], isAscending);
      title += `, sorted by ${quoted(shownColumns[column].name)}`;
    }
    rowsShown = pageSize;
    draw();
  }

  show(byId("columns"), ...explanations(shownColumns));
  show(byId("subsets"), ...subsets.map((subset) => radioButton(subset, items, columns[0].value)));
  byId("subsets").hidden = subsets.length === 1;
  watch(["filter", "show", "sort"], readAddress, "table-tools");
  filter.oninput = () => amend({ filter: filter.value });
  moreButton.onclick = () => {
    rowsShown += Math.max(pageSize, FEWEST_MORE_ROWS);
    draw();
  };
  const rows = () => [
    savedColumns.map((column) => column.name),
    ...matching.map((item) => savedColumns.map((column) => column.value(item))),
  ];
  byId("table-tools").append(csvButton(() => ({ title, rows: rows() })));
  addEventListener("beforeprint", () => draw(matching.length));
  addEventListener("afterprint", () => draw());
}
