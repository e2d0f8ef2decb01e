// A form whose fields hold words. Its fields are kept in the address.

import { get, go, watch } from "firth/core/address";
import { byId, html, inputById, shortened, show } from "firth/core/dom";
import { quotedList } from "firth/core/wording";
import { unknownWord } from "firth/parts/search";

/** @typedef {import("firth/core/lexicon").Lexicon} Lexicon */
/** @typedef {{name: string, typed: string[], rows: number[], unknown: string[]}} Field */

const MOST_EXPLAINED = 3;

/** Split at commas and spaces, except inside a word that the page has. @param {Lexicon} lexicon @param {string} text */
function splitWords(lexicon, text) {
  /** @param {string} part @param {string | RegExp} separator */
  const split = (part, separator) =>
    lexicon.find(part) === undefined ? part.split(separator) : [part];
  return split(text, ",")
    .flatMap((part) => split(part.trim(), /\s+/))
    .filter(Boolean);
}

/** @param {Lexicon} lexicon @param {string} name @returns {Field} */
function readField(lexicon, name) {
  const typed = splitWords(lexicon, get(name));
  const rows = [...new Set(typed.flatMap((word) => lexicon.find(word) ?? []))];
  return { name, typed, rows, unknown: typed.filter((word) => lexicon.find(word) === undefined) };
}

/** Explain an unknown word. Choosing a suggestion corrects its field. @param {Lexicon} lexicon @param {Field} field @param {string} word */
function correction(lexicon, { name, typed }, word) {
  return unknownWord(lexicon, word, (suggestion) => {
    const corrected = typed.map((other) => (other === word ? suggestion : other)).join(", ");
    const click = () => {
      go({ [name]: corrected });
      // The button has gone. A field would bring up a phone's keyboard over the answer.
      byId(`${inputById(name).form?.id}-answer`).focus({ preventScroll: true });
    };
    return html("button", { click, class: "link", dir: "auto" }, shortened(suggestion));
  });
}

/**
 * Answer a form whenever its fields change, with as many of their words as are known.
 * @param {Lexicon} lexicon
 * @param {string} id
 * @param {(rows: number[][]) => import("firth/core/dom").Child[]} answer Gets the rows of each field's words.
 */
export function startForm(lexicon, id, answer) {
  const names = [...byId(id).querySelectorAll("input")].map((input) => input.id);
  byId(id).onsubmit = (event) => {
    event.preventDefault();
    go(Object.fromEntries(names.map((name) => [name, inputById(name).value])));
  };
  const respond = () => {
    for (const name of names) inputById(name).value = get(name);
    const fields = names.map((name) => readField(lexicon, name));
    const unknown = fields.flatMap((field) => field.unknown.map((word) => ({ field, word })));
    const canAnswer = fields.every(
      ({ name, typed, rows }) => rows.length > 0 || (!typed.length && !inputById(name).required),
    );
    const output = byId(`${id}-answer`);
    const explained = unknown.slice(0, MOST_EXPLAINED);
    show(output, ...explained.map(({ field, word }) => correction(lexicon, field, word)));
    if (!canAnswer) return;
    const leftOut = quotedList(unknown.map(({ word }) => word));
    const warning = leftOut && html("p", {}, `The answer leaves out ${leftOut}.`);
    output.append(html("div", {}, warning, ...answer(fields.map((field) => field.rows))));
  };
  watch(names, respond, id);
}
