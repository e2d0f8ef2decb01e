// The page's state, such as the chosen word, is kept after the # of its address. So links to a
// view work, and so does the back button. The part that changed last stands last, and a link opens
// at the place which shows that part.

import { byId, html, shortened, withCommas } from "firth/core/dom";

/** @typedef {Record<string, string | null>} Changes */

const SEEN = "seen"; // It marks the steps of the history whose scrolling the browser restores.

/** @type {(() => void)[]} */
const listeners = [];
/** @type {Map<string, string>} For each part of the state, the id of the element that shows it. */
const places = new Map();

function state() {
  return new URLSearchParams(location.hash.slice(1));
}

/** Read one part of the state. @param {string} name */
export function get(name) {
  return state().get(name) ?? "";
}

/** @param {Changes} changes */
function addressWith(changes) {
  const parts = state();
  for (const [name, value] of Object.entries(changes)) {
    parts.delete(name);
    if (value) parts.append(name, value);
  }
  return `#${parts}`;
}

function notify() {
  for (const listener of listeners) listener();
}

/** Change the state, as a step that the back button undoes. @param {Changes} changes */
export function go(changes) {
  if (addressWith(changes) !== location.hash) history.pushState(SEEN, "", addressWith(changes));
  notify();
}

/** Change the state without such a step, as for a zoom. @param {Changes} changes */
export function amend(changes) {
  history.replaceState(SEEN, "", addressWith(changes));
  notify();
}

/**
 * Call the listener now, and again whenever one of the named parts of the state changes.
 * @param {string[]} names @param {() => void} listener
 * @param {string} place The id of the element that shows them.
 */
export function watch(names, listener, place) {
  let before = "";
  const check = () => {
    const now = JSON.stringify(names.map(get));
    if (now === before) return;
    before = now;
    listener();
  };
  for (const name of names) places.set(name, place);
  listeners.push(check);
  check();
}

/** Scroll to what a newly opened link means. A page calls this once it has drawn everything. */
export function openAtLinkedPlace() {
  if (history.state === SEEN) return;
  history.replaceState(SEEN, "");
  const place = [...state().keys()].flatMap((name) => places.get(name) ?? []).at(-1);
  if (place) byId(place).scrollIntoView();
}

/** Show a word, and let the map move to it. @param {string} word */
export function choose(word) {
  go({ view: null, region: null, word });
}

/** Show a word, and bring its heading to the top unless it is in the upper half. @param {string} word */
export function chooseAndReveal(word) {
  choose(word);
  const details = byId("details");
  details.focus({ preventScroll: true });
  const { top } = details.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) details.scrollIntoView();
}

/** @param {string} word */
export function wordLink(word) {
  /** @param {Event} event */
  const click = (event) => {
    const { ctrlKey, metaKey, shiftKey } = /** @type {MouseEvent} */ (event);
    if (ctrlKey || metaKey || shiftKey) return;
    event.preventDefault();
    chooseAndReveal(word);
  };
  const href = `#${new URLSearchParams({ word })}`;
  return html("a", { href, click, class: "word", dir: "auto" }, shortened(word));
}

/** @param {string[]} words @param {(word: string) => Node} [link] */
export function wordLinks(words, link = wordLink) {
  return html("span", {}, ...withCommas(words.map((word) => link(word))));
}

addEventListener("hashchange", () => {
  notify();
  openAtLinkedPlace();
});
