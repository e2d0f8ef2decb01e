// The page about a comparison.

import { get, watch, wordLink, wordLinks } from "firth/address";
import { pathChart } from "firth/charts";
import { byId, grouped, html, pageData, shortened, show } from "firth/dom";
import { Lexicon } from "firth/lexicon";
import { WordMap } from "firth/map";
import { quotations } from "firth/quotations";
import { withButtons } from "firth/save";
import { startSearch, unknownWord } from "firth/search";
import { startTable } from "firth/table";

/** @typedef {[row: number, count: number | null, distance: number | null, chance: number | null, near: number[]]} Entry */
/** @typedef {[row: number, score: number, pValue: number | null, isSignificant: boolean | null]} Verdict */
/** @typedef {import("firth/table").Column<Verdict>} Column */

/** @type {{words: string[], rules: import("firth/lexicon").Rules, slices: {name: string, entries: Entry[]}[], verdicts: Verdict[], asked: number[], pageSize: number, quotations: [number, import("firth/quotations").Quotation[]][], map: ConstructorParameters<typeof WordMap>[0]}} */
const data = pageData();
const { words } = data;
const lexicon = new Lexicon(words, data.rules);
const map = new WordMap(data.map);
const verdicts = new Map(data.verdicts.map((own) => [own[0], own]));
const quoted = new Map(data.quotations);
const slices = data.slices.map(({ name, entries }) => {
  const byRow = new Map(entries.map((own) => [own[0], own]));
  return (/** @type {number} */ row) => {
    const [, count = null, distance = null, chance = null, near = []] = byRow.get(row) ?? [];
    return { name, count, distance, chance, near: near.map((other) => words[other]) };
  };
});
const isTested = data.verdicts.some((own) => own[2] !== null);

/** @param {Verdict | undefined} verdict */
function finding(verdict) {
  if (!verdict) return "It is too rare on one side to have a score.";
  const [, score, pValue, isSignificant] = verdict;
  if (pValue === null) return `Score ${score.toFixed(2)}, not tested.`;
  const judged = isSignificant
    ? "It changed by more than chance"
    : "No change beyond chance was found";
  return `${judged}: score ${score.toFixed(2)}, p = ${pValue}.`;
}

/** @param {number} row */
function account(row) {
  const steps = slices.map((own) => own(row));
  const sides = steps.flatMap(({ name, count, distance, chance, near }, at) => {
    const moved = at && distance !== null ? `moved ${distance.toFixed(2)}` : "";
    const band = chance === null ? "" : `chance gives up to ${chance.toFixed(2)}`;
    const facts = [count === null ? "" : `${grouped(count)} uses`, moved, band].filter(Boolean);
    return [
      html(
        "h4",
        {},
        html("bdi", {}, name),
        " ",
        html("span", { class: "note" }, facts.join(" · ")),
      ),
      html("p", { class: "near" }, near.length ? wordLinks(near) : "Too rare here."),
      ...quotations(quoted.get(row) ?? [], name),
    ];
  });
  return [
    html("h3", { dir: "auto" }, shortened(words[row], 200)),
    html("p", { class: "finding" }, finding(verdicts.get(row))),
    ...sides,
    withButtons(pathChart(steps, words[row]), "path"),
    isTested &&
      html(
        "p",
        { class: "note" },
        "The band holds 95% of the distances that chance gives. A filled dot is beyond it.",
      ),
  ];
}

function showWord() {
  const typed = get("word");
  const row = typed ? lexicon.find(typed) : undefined;
  if (row === undefined) {
    const first = wordLinks(data.verdicts.slice(0, 5).map((own) => words[own[0]]));
    show(
      byId("details"),
      typed ? unknownWord(lexicon, typed) : html("p", {}, "Type a word, or try ", first, "."),
    );
    return map.stress([]);
  }
  show(byId("details"), ...account(row));
  const stressed = [words[row], ...slices[slices.length - 1](row).near];
  const points = stressed.flatMap((word) => map.pointOf.get(word) ?? []);
  // A word that is not on the map goes beside its nearest neighbour that is.
  map.stress(
    points.length && points[0].word !== words[row]
      ? [{ ...points[0], word: words[row] }, ...points]
      : points,
  );
}

/** @type {Column[]} */
const columns = [
  { name: "Word", value: ([row]) => words[row], cell: ([row]) => wordLink(words[row]) },
  { name: "Score", value: (own) => own[1], cell: (own) => own[1].toFixed(2), isNumber: true },
];
if (isTested) {
  columns.push(
    { name: "p", value: (own) => own[2], cell: (own) => String(own[2]), isNumber: true },
    {
      name: "Changed",
      value: (own) => (own[3] ? "yes" : "no"),
      cell: (own) => (own[3] ? html("b", { class: "flag" }, "yes") : "no"),
    },
  );
}
for (const side of [slices[0], slices[slices.length - 1]]) {
  const { name } = side(0);
  columns.push(
    { name: `Uses in ${name}`, value: ([row]) => side(row).count, isNumber: true },
    {
      name: `Near it in ${name}`,
      value: ([row]) => side(row).near.join(" "),
      cell: ([row]) => wordLinks(side(row).near.slice(0, 4)),
    },
  );
}

startSearch(lexicon);
watch(["word"], showWord);
startTable(data.verdicts, columns, (own) => Boolean(own[3]), data.pageSize, "changes");
byId("asked")?.append(...data.asked.map((row) => html("article", {}, ...account(row))));
