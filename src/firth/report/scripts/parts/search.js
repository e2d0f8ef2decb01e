// The search box, with its suggestions.

import { choose, get, watch, wordLinks } from "firth/core/address";
import { byId, html, inputById, shortened, show } from "firth/core/dom";

/** @typedef {import("firth/core/lexicon").Lexicon} Lexicon */

/** Say what to do before any word is chosen. @param {string[]} examples */
export function searchHint(examples) {
  return html("p", {}, "Type a word, or try ", wordLinks(examples), ".");
}

/** Say that a word is not on the page, and suggest others. @param {Lexicon} lexicon @param {string} typed */
export function unknownWord(lexicon, typed) {
  const close = lexicon.nearestSpellings(typed);
  const advice = close.length > 0 && html("span", {}, " Did you mean ", wordLinks(close), "?");
  return html("p", {}, "“", html("bdi", {}, shortened(typed)), "” is not here.", advice);
}

/** @param {Lexicon} lexicon */
export function startSearch(lexicon) {
  const box = inputById("search");
  const list = byId("suggestions");
  /** @type {string[]} */
  let words = [];
  let active = -1; // The suggestion that the arrow keys have reached.

  /** @param {string[]} offered */
  function offer(offered, chosen = -1) {
    words = offered;
    active = chosen;
    const options = words.map((word, index) => {
      const state = {
        id: `option-${index}`,
        role: "option",
        "aria-selected": String(index === active),
      };
      return html("li", { ...state, dir: "auto", click: () => submit(word) }, shortened(word));
    });
    show(list, ...options);
    list.hidden = !words.length;
    box.setAttribute("aria-expanded", String(words.length > 0));
    box.setAttribute("aria-activedescendant", active < 0 ? "" : `option-${active}`);
  }

  /** @param {string} typed */
  function submit(typed) {
    const row = lexicon.find(typed);
    offer([]);
    choose(row === undefined ? typed.trim() : lexicon.words[row]);
  }

  box.addEventListener("input", () => offer(lexicon.completions(box.value)));
  box.addEventListener("blur", () => offer([]));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // The box keeps the focus.
  box.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Enter") submit(words[active] ?? box.value);
    else if (event.key === "ArrowDown") offer(words, Math.min(active + 1, words.length - 1));
    else if (event.key === "ArrowUp") offer(words, Math.max(active - 1, -1));
    else if (event.key === "Escape" && words.length) offer([]);
    else return;
    event.preventDefault();
  });
  watch(["word"], () => {
    box.value = get("word");
  });
}
