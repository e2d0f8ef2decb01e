// Finding a word as it is typed.

/** @typedef {{isPlain: boolean, keepsCase: boolean, joinsPhrases: boolean, foldsDottedI: boolean, replacements: Record<string, string>}} Rules */

const SUGGESTIONS = 8;

/** @param {string} a @param {string} b @param {number} most */
function editDistance(a, b, most) {
  let above = Array.from({ length: b.length + 1 }, (_, at) => at);
  for (let row = 1; row <= a.length; row++) {
    const line = [row];
    for (let at = 1; at <= b.length; at++) {
      const changed = above[at - 1] + Number(a[row - 1] !== b[at - 1]);
      line[at] = Math.min(changed, above[at] + 1, line[at - 1] + 1);
    }
    if (Math.min(...line) > most) return most + 1;
    above = line;
  }
  return above[b.length];
}

export class Lexicon {
  /** @param {string[]} words The most frequent first. @param {Rules} rules */
  constructor(words, rules) {
    this.words = words;
    this.rules = rules;
    this.rows = new Map(words.map((word, row) => [word, row]));
    this.folded = words.map((word) => word.toLowerCase());
  }

  /** As training would have spelled it. @param {string} typed */
  spelled(typed) {
    const { isPlain, keepsCase, joinsPhrases, foldsDottedI, replacements } = this.rules;
    let word = joinsPhrases ? typed.trim().replace(/\s+/g, "_") : typed.trim();
    if (isPlain) return word;
    word = [...word].map((letter) => replacements[letter] ?? letter).join("");
    if (!keepsCase) word = word.toLowerCase();
    if (!keepsCase && foldsDottedI) word = word.replaceAll("i\u0307", "i");
    return word.normalize("NFC");
  }

  /** @param {string} typed */
  find(typed) {
    return this.rows.get(typed) ?? this.rows.get(this.spelled(typed));
  }

  /** The word itself, then those that start so. @param {string} typed */
  completions(typed) {
    const start = this.spelled(typed).toLowerCase();
    const own = this.find(typed);
    const rows = own === undefined ? [] : [own];
    for (let row = 0; start && row < this.words.length && rows.length < SUGGESTIONS; row++) {
      if (row !== own && this.folded[row].startsWith(start)) rows.push(row);
    }
    return rows.map((row) => this.words[row]);
  }

  /** @param {string} typed */
  nearestSpellings(typed) {
    const word = this.spelled(typed).toLowerCase().slice(0, 60);
    const most = word.length > 3 ? 2 : 1;
    /** @type {string[][]} */
    const byDistance = [[], [], [], []];
    this.folded.forEach((other, row) => {
      if (Math.abs(other.length - word.length) > most) return;
      const distance = editDistance(word, other, most);
      if (distance <= most) byDistance[distance].push(this.words[row]);
    });
    return byDistance.flat().slice(0, SUGGESTIONS);
  }
}
