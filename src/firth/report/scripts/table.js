// A table to sort, filter and save.

import { amend, get, go, watch } from "firth/address";
import { byId, field, grouped, html, show } from "firth/dom";
import { csvButton } from "firth/save";

/**
 * @template T
 * @typedef {{name: string, value: (item: T) => string | number | null, cell?: (item: T) => import("firth/dom").Child, isNumber?: boolean}} Column
 */

/**
 * The first column is the word. Only flagged items show at first, if there are any.
 * @template T
 * @param {T[]} items @param {Column<T>[]} columns @param {(item: T) => boolean} isFlagged
 * @param {number} pageSize @param {string} name
 */
export function startTable(items, columns, isFlagged, pageSize, name) {
  const [filter, only, more] = [field("filter"), field("only"), byId("more")];
  const hasFlags = items.some(isFlagged);
  let [chosen, shown] = [items, pageSize];

  /** @param {Column<T>} column @param {number} at */
  function heading(column, at) {
    const [sorted, way] = get("sort").split(",");
    const isOwn = sorted === String(at);
    const next = isOwn ? way === "up" : column.isNumber;
    const click = () => {
      go({ sort: `${at},${next ? "down" : "up"}` });
      byId(`sort-${at}`).focus();
    };
    const order = isOwn && (way === "up" ? "ascending" : "descending");
    const attributes = { scope: "col", "aria-sort": order, class: column.isNumber ? "number" : "" };
    return html("th", attributes, html("button", { id: `sort-${at}`, click }, column.name));
  }

  /** @param {T} item */
  function row(item) {
    const cells = columns.map(({ value, cell, isNumber }) => {
      const own = value(item);
      const plain = typeof own === "number" ? grouped(own) : own;
      return html("td", { class: isNumber ? "number" : "" }, cell ? cell(item) : plain);
    });
    return html("tr", {}, ...cells);
  }

  function draw(count = shown) {
    const body = html("tbody");
    for (const item of chosen.slice(0, count)) body.append(row(item));
    show(byId("table"), html("thead", {}, html("tr", {}, ...columns.map(heading))), body);
    const visible = grouped(Math.min(count, chosen.length));
    show(
      byId("shown"),
      chosen.length ? `Showing ${visible} of ${grouped(chosen.length)}.` : "Nothing matches.",
    );
    more.hidden = count >= chosen.length;
  }

  watch(["filter", "all", "sort"], () => {
    if (filter.value !== get("filter")) filter.value = get("filter");
    only.checked = hasFlags && !get("all");
    const part = filter.value.trim().toLowerCase();
    chosen = items.filter(
      (own) =>
        (!only.checked || isFlagged(own)) &&
        String(columns[0].value(own)).toLowerCase().includes(part),
    );
    const [at, way] = get("sort").split(",");
    const value = at ? columns[Number(at)]?.value : undefined;
    if (value) {
      const keyed = chosen.map((item) => ({ item, key: value(item) ?? -Infinity }));
      keyed.sort(
        (a, b) => (Number(a.key > b.key) - Number(a.key < b.key)) * (way === "up" ? 1 : -1),
      );
      chosen = keyed.map((own) => own.item);
    }
    shown = pageSize;
    draw();
  });
  filter.oninput = () => amend({ filter: filter.value });
  only.onchange = () => go({ all: only.checked ? null : "yes" });
  byId("only-label").hidden = !hasFlags;
  more.onclick = () => {
    shown += Math.max(pageSize, 200);
    draw();
  };
  const rows = () => [
    columns.map((own) => own.name),
    ...chosen.map((item) => columns.map((own) => own.value(item))),
  ];
  byId("table-tools").append(csvButton(rows, name));
  addEventListener("beforeprint", () => draw(chosen.length));
  addEventListener("afterprint", () => draw());
}
