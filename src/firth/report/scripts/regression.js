// The page about a regression.

import { get, watch, wordLink } from "firth/address";
import { dotChart } from "firth/charts";
import { byId, grouped, html, pageData, shortened, show } from "firth/dom";
import { Lexicon } from "firth/lexicon";
import { quotations } from "firth/quotations";
import { withButtons } from "firth/save";
import { startSearch, unknownWord } from "firth/search";
import { startTable } from "firth/table";

/** @typedef {{word: string, term: string, effect: number, low: number, high: number, p_value: number, significant: boolean, uses: number, documents: number, neighbours: [string, string[]][], quotations: import("firth/quotations").Quotation[]}} Effect */

const IN_A_PICTURE = 40;

/** @type {{effects: Effect[], rules: import("firth/lexicon").Rules}} */
const { effects, rules } = pageData();
const lexicon = new Lexicon([...new Set(effects.map((own) => own.word))], rules);

/** @param {Effect} own */
function account(own) {
  const judged = own.significant
    ? "It differs by more than chance"
    : "No difference beyond chance was found";
  const numbers = `effect ${own.effect.toFixed(3)} (${own.low.toFixed(3)} to ${own.high.toFixed(3)}), p = ${own.p_value}`;
  return [
    html("h4", {}, own.term),
    html("p", { class: "finding" }, `${judged}: ${numbers}, from ${grouped(own.uses)} uses.`),
    ...own.neighbours.flatMap(([group, near]) => [
      html(
        "p",
        { class: "near" },
        html("b", {}, html("bdi", {}, group), ": "),
        ...near.flatMap((word, at) => [at > 0 && ", ", html("bdi", {}, word)]),
      ),
      ...quotations(own.quotations, group),
    ]),
  ];
}

/** @param {string} name @param {"effect" | "low" | "high"} key @returns {import("firth/table").Column<Effect>} */
function decimals(name, key) {
  return { name, value: (own) => own[key], cell: (own) => own[key].toFixed(3), isNumber: true };
}

startSearch(lexicon);
watch(["word"], () => {
  const typed = get("word") || effects[0].word;
  const word = lexicon.words[lexicon.find(typed) ?? -1];
  const parts = effects.filter((own) => own.word === word).flatMap(account);
  show(
    byId("details"),
    ...(parts.length
      ? [html("h3", { dir: "auto" }, shortened(word)), ...parts]
      : [unknownWord(lexicon, typed)]),
  );
});
for (const term of new Set(effects.map((own) => own.term))) {
  const rows = effects
    .filter((own) => own.term === term)
    .slice(0, IN_A_PICTURE)
    .map((own) => ({ ...own, name: own.word, value: own.effect, isFull: own.significant }))
    .sort((a, b) => b.value - a.value);
  byId("pictures").append(
    html(
      "article",
      {},
      html("h3", {}, term),
      withButtons(dotChart(rows, `The effects of ${term}`), "effects"),
    ),
  );
}
startTable(
  effects,
  [
    { name: "Word", value: (own) => own.word, cell: (own) => wordLink(own.word) },
    { name: "Term", value: (own) => own.term },
    decimals("Effect", "effect"),
    decimals("Low", "low"),
    decimals("High", "high"),
    { name: "p", value: (own) => own.p_value, cell: (own) => String(own.p_value), isNumber: true },
    { name: "Differs", value: (own) => (own.significant ? "yes" : "no") },
    { name: "Uses", value: (own) => own.uses, isNumber: true },
    { name: "Documents", value: (own) => own.documents, isNumber: true },
  ],
  (own) => own.significant,
  effects.length,
  "effects",
);
