// Making elements. Strings are always added as text nodes, so a word can never act as markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | ((event: Event) => void)>} Attributes */

/**
 * Set attributes and add children. A function becomes a listener, and `false` is left out.
 * @template {Element} T
 * @param {T} node @param {Attributes} attributes @param {Child[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false) node.setAttribute(name, String(value));
  }
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag @param {Attributes} attributes @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** Replace what an element holds. @param {Element} parent @param {Child[]} children */
export function show(parent, ...children) {
  parent.replaceChildren();
  fill(parent, {}, children);
}

/** @param {string} text */
export function shortened(text, longest = 40) {
  const letters = [...text];
  return letters.length > longest ? `${letters.slice(0, longest).join("")}…` : text;
}

/** @param {Node[]} nodes @returns {Child[]} */
export function withCommas(nodes) {
  return nodes.flatMap((node, index) => (index === 0 ? [node] : [", ", node]));
}

/** Make a paragraph in small print, which explains what stands beside it. @param {Child[]} children */
export function note(...children) {
  return html("p", { class: "note" }, ...children);
}

/** @type {any} */
let data;

/** Read the data that Python wrote into the page. @returns {any} */
export function pageData() {
  data ??= JSON.parse(byId("data").textContent ?? "");
  return data;
}
