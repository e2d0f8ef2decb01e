// A table that can be sorted, filtered and saved. Its sorting and filter are kept in the address.

import { amend, get, go, watch } from "firth/core/address";
import { byId, formatNumber, html, inputById, show } from "firth/core/dom";
import { csvButton } from "firth/parts/save";

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name
 * @property {(item: T) => string | number | null} value What is sorted and saved.
 * @property {(item: T) => import("firth/core/dom").Child} [cell] What is shown, if that is not the value.
 * @property {boolean} [isNumber]
 */

const FEWEST_MORE_ROWS = 200;

/** Read which column the table is sorted by, if any, and which way. */
function sorting() {
  const [column, direction] = get("sort").split(",");
  return { column: column ? Number(column) : -1, isAscending: direction === "up" };
}

/** @template T @param {T[]} items @param {Column<T>} column @param {boolean} isAscending */
function sortedBy(items, column, isAscending) {
  const sign = isAscending ? 1 : -1;
  const keyed = items.map((item) => ({ item, key: column.value(item) ?? -Infinity }));
  keyed.sort((a, b) => {
    if (a.key > b.key) return sign;
    return a.key < b.key ? -sign : 0;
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
  const attributes = { scope: "col", "aria-sort": order, class: column.isNumber ? "number" : "" };
  return html("th", attributes, html("button", { id: `sort-${index}`, click }, column.name));
}

/** @template T @param {T} item @param {Column<T>} column */
function cellOf(item, column) {
  const attributes = { class: column.isNumber ? "number" : "" };
  if (column.cell) return html("td", attributes, column.cell(item));
  const value = column.value(item);
  return html("td", attributes, typeof value === "number" ? formatNumber(value) : value);
}

/**
 * Fill the page's table. The filter looks at the first column. If some items are significant, only
 * those show at first.
 * @template T
 * @param {{name: string, items: T[], columns: Column<T>[], isSignificant: (item: T) => boolean, pageSize: number}} table
 */
export function startTable({ name, items, columns, isSignificant, pageSize }) {
  const filter = inputById("filter");
  const onlySignificant = inputById("only");
  const moreButton = byId("more");
  const hasSignificant = items.some(isSignificant);
  let matching = items;
  let rowsShown = pageSize;

  function draw(count = rowsShown) {
    const body = html("tbody");
    for (const item of matching.slice(0, count)) {
      body.append(html("tr", {}, ...columns.map((column) => cellOf(item, column))));
    }
    show(byId("table"), html("thead", {}, html("tr", {}, ...columns.map(heading))), body);
    const status = `Showing ${formatNumber(body.rows.length)} of ${formatNumber(matching.length)}.`;
    show(byId("shown"), matching.length ? status : "Nothing matches.");
    moreButton.hidden = count >= matching.length;
  }

  function readAddress() {
    if (filter.value !== get("filter")) filter.value = get("filter");
    onlySignificant.checked = hasSignificant && !get("all");
    const sought = filter.value.trim().toLowerCase();
    matching = items.filter((item) =>
      String(columns[0].value(item)).toLowerCase().includes(sought),
    );
    if (onlySignificant.checked) matching = matching.filter(isSignificant);
    const { column, isAscending } = sorting();
    if (columns[column]) matching = sortedBy(matching, columns[column], isAscending);
    rowsShown = pageSize;
    draw();
  }

  watch(["filter", "all", "sort"], readAddress);
  filter.oninput = () => amend({ filter: filter.value });
  onlySignificant.onchange = () => go({ all: onlySignificant.checked ? null : "yes" });
  byId("only-label").hidden = !hasSignificant;
  moreButton.onclick = () => {
    rowsShown += Math.max(pageSize, FEWEST_MORE_ROWS);
    draw();
  };
  const csvRows = () => [
    columns.map((column) => column.name),
    ...matching.map((item) => columns.map((column) => column.value(item))),
  ];
  byId("table-tools").append(csvButton(csvRows, name));
  addEventListener("beforeprint", () => draw(matching.length));
  addEventListener("afterprint", () => draw());
}
