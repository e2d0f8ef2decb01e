// As a is to b, c is to what?

import { html, note } from "firth/core/dom";
import { quoted, quotedList } from "firth/core/wording";
import { RANKED, ranking } from "firth/questions/ranking";

/** @param {string[]} words @param {import("firth/core/vectors").Vectors} vectors @param {number[][]} rows */
export function answerAnalogy(words, vectors, [a, b, c]) {
  const found = vectors
    .nearest(vectors.direction([b, c], a), RANKED, [...a, ...b, ...c])
    .map(({ row, cosine }) => ({ word: words[row], cosine }));
  if (!found.length) return [html("p", {}, "There is no other word to guess.")];

  const [first, second, third] = [a, b, c].map((rows) => quotedList(rows.map((row) => words[row])));
  const question = `As ${first} is to ${second}, ${third} is to what?`;
  const { table, tools } = ranking(found, {
    title: question,
    headings: ["Guess", "Fit"],
    question: ["Question", question],
  });
  return [
    html("p", { class: "finding" }, `${question} The best guess is ${quoted(found[0].word)}.`),
    table,
    note(
      "These are ranked guesses, not facts. There is always a list, even if the question has no " +
        "answer, and your own words are left out of it. A fit near 1 is very close, and a fit " +
        "near 0 is no better than any other word's.",
    ),
    tools,
  ];
}
