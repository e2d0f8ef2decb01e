// The page's state, such as the chosen word, is kept after the # of its address. So links to a
// view work, and so does the back button.

import { html, shortened, withCommas } from "firth/core/dom";

/** @typedef {Record<string, string | null>} Changes */

/** @type {(() => void)[]} */
const listeners = [];

/** Read one part of the state. @param {string} name */
export function get(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/** @param {Changes} changes */
function addressWith(changes) {
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value) parts.set(name, value);
    else parts.delete(name);
  }
  return `#${parts}`;
}

function notify() {
  for (const listener of listeners) listener();
}

/** Change the state, as a step that the back button undoes. @param {Changes} changes */
export function go(changes) {
  if (addressWith(changes) !== location.hash) history.pushState(null, "", addressWith(changes));
  notify();
}

/** Change the state without such a step, as for a zoom. @param {Changes} changes */
export function amend(changes) {
  history.replaceState(null, "", addressWith(changes));
  notify();
}

/**
 * Call the listener now, and again whenever one of the named parts of the state changes.
 * @param {string[]} names @param {() => void} listener
 */
export function watch(names, listener) {
  let before = "";
  const check = () => {
    const now = JSON.stringify(names.map(get));
    if (now === before) return;
    before = now;
    listener();
  };
  listeners.push(check);
  check();
}

/** Show a word, and let the map move to it. @param {string} word */
export function choose(word) {
  go({ word, view: null });
}

/** @param {string} word */
export function wordLink(word) {
  /** @param {Event} event */
  const click = (event) => {
    const { ctrlKey, metaKey, shiftKey } = /** @type {MouseEvent} */ (event);
    if (ctrlKey || metaKey || shiftKey) return;
    event.preventDefault();
    choose(word);
    const details = document.getElementById("details");
    details?.focus({ preventScroll: true });
    details?.scrollIntoView({ block: "nearest" });
  };
  const href = `#${new URLSearchParams({ word })}`;
  return html("a", { href, click, class: "word", dir: "auto" }, shortened(word));
}

/** @param {string[]} words */
export function wordLinks(words) {
  return html("span", {}, ...withCommas(words.map(wordLink)));
}

addEventListener("hashchange", notify);
