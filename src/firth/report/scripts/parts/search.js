// The search box, with its suggestions, and the entry of the word that was chosen.

import { choose, get, watch, wordLink, wordLinks } from "firth/core/address";
import { byId, html, inputById, pageData, shortened, show } from "firth/core/dom";
import { quoted } from "firth/core/wording";

/** @typedef {import("firth/core/lexicon").Lexicon} Lexicon */
/** @typedef {import("firth/core/dom").Child} Child */

/** Say what to do before any word is chosen. @param {string[]} examples */
export function searchHint(examples) {
  if (!examples.length) return html("p", {}, "Type a word.");
  return html("p", {}, "Type a word, or try ", wordLinks(examples), ".");
}

/**
 * Say why a word is not on the page, and offer others.
 * @param {Lexicon} lexicon @param {string} typed
 * @param {(word: string) => Node} [link] Makes the element by which an offer is taken.
 */
export function unknownWord(lexicon, typed, link = wordLink) {
  const isSeveralWords = /\s/.test(typed.trim()) && !lexicon.hasPhrases();
  let reason = pageData().whyAbsent;
  let parts = lexicon.partsOf(typed);
  /** @type {string[]} */
  let spellings = [];
  /** @type {string[]} */
  let forms = [];
  if (isSeveralWords) {
    reason = "is more than one word, and this page knows one word at a time.";
  } else if (typed.includes("*")) {
    reason = "is a pattern, and this page knows one word at a time.";
    parts = [];
    forms = lexicon.completions(typed.split("*")[0]);
  } else if (lexicon.isCutAtHyphen(typed)) {
    reason = "counts as more than one word, because the texts were cut at hyphens.";
  } else {
    spellings = lexicon.nearestSpellings(typed);
    const offered = [...spellings, ...parts];
    forms = lexicon.relatedForms(typed).filter((word) => !offered.includes(word));
  }
  /** @param {string} opening @param {string[]} words @param {string} ending */
  const offer = (opening, words, ending) =>
    words.length > 0 && html("p", {}, opening, wordLinks(words, link), ending);
  return html(
    "div",
    { class: "unknown" },
    html("p", {}, `${quoted(typed)} ${reason}`),
    offer("Did you mean ", spellings, "?"),
    offer("Try its parts: ", parts, "."),
    offer("These begin the same way: ", forms, "."),
  );
}

/**
 * Start the search box, and show the chosen word's entry under it.
 * @param {object} page
 * @param {Lexicon} page.lexicon
 * @param {string[]} page.examples Words to suggest while none is chosen.
 * @param {(row: number) => Child[]} page.entry Gives what stands under a word's heading.
 * @param {(row?: number) => void} [page.onChange] Is told the chosen word's row, if there is one.
 * @param {string} [page.wordAtFirst] The word to show while none is chosen.
 */
export function startLookUp({ lexicon, examples, entry, onChange, wordAtFirst = "" }) {
  const box = inputById("search");
  const showWord = () => {
    const typed = get("word") || wordAtFirst;
    const row = typed ? lexicon.find(typed) : undefined;
    box.value = get("word");
    if (row === undefined) {
      show(byId("details"), typed && unknownWord(lexicon, typed), searchHint(examples));
    } else {
      show(byId("details"), wordHeading(lexicon.words[row]), ...entry(row));
    }
    onChange?.(row);
  };
  startSuggestions(box, lexicon);
  watch(["word"], showWord, "details");
}

/** @param {string} word */
export function wordHeading(word) {
  return html("h3", { dir: "auto" }, shortened(word, 200));
}

/** @param {HTMLInputElement} box @param {Lexicon} lexicon */
function startSuggestions(box, lexicon) {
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
}
