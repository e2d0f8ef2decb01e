// The view lives in the address, so that links and the back button work.

import { html, shortened } from "firth/dom";

/** @typedef {Record<string, string | null>} Changes */

/** @type {(() => void)[]} */
const listeners = [];

/** @param {string} name */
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

/** A step that the back button undoes. @param {Changes} changes */
export function go(changes) {
  if (addressWith(changes) !== location.hash) history.pushState(null, "", addressWith(changes));
  notify();
}

/** A change too small for that, such as of the zoom. @param {Changes} changes */
export function amend(changes) {
  history.replaceState(null, "", addressWith(changes));
  notify();
}

/** Call it now, and whenever one of these parts changes. @param {string[]} names @param {() => void} listener */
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

/** @param {string} word */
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
  return html("span", {}, ...words.flatMap((word, at) => [at > 0 && ", ", wordLink(word)]));
}

addEventListener("hashchange", notify);
