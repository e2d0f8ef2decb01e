// The page's vocabulary: finding a typed word, completing it, and suggesting near spellings.

/** @typedef {{isPlain: boolean, keepsCase: boolean, joinsPhrases: boolean, foldsDottedI: boolean, replacements: Record<string, string>}} Rules */

const SUGGESTIONS = 8;
const SHORTEST_STEM = 4;
const LEAST_SHARE_OF_STEM = 0.6; // Of the shorter word's letters.
const PUNCTUATION_AT_ENDS = /^["'“”‘’«»„([]+|["'“”‘’«»)\].,;:!?]+$/g;

/** Count the letters with which both words begin. @param {string} a @param {string} b */
function sharedStart(a, b) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Give Levenshtein's distance, or give up with `most + 1` once it must be more than `most`.
 * @param {string} a @param {string} b @param {number} most
 */
function editDistance(a, b, most) {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const current = [row];
    for (let column = 1; column <= b.length; column++) {
      const substitution = above[column - 1] + (a[row - 1] === b[column - 1] ? 0 : 1);
      current[column] = Math.min(substitution, above[column] + 1, current[column - 1] + 1);
    }
    if (Math.min(...current) > most) return most + 1;
    above = current;
  }
  return above[b.length];
}

export class Lexicon {
  /** @param {string[]} words The most frequent first. @param {Rules} rules */
  constructor(words, rules) {
    this.words = words;
    this.rules = rules;
    this.rows = new Map(words.map((word, row) => [word, row]));
    this.lowerCased = words.map((word) => word.toLowerCase());
  }

  /** Spell a typed word as training would have. @param {string} typed */
  spelled(typed) {
    const { isPlain, keepsCase, joinsPhrases, foldsDottedI, replacements } = this.rules;
    let word = joinsPhrases ? typed.trim().replace(/\s+/g, "_") : typed.trim();
    if (isPlain) return word;
    word = [...word].map((letter) => replacements[letter] ?? letter).join("");
    if (!keepsCase) word = word.toLowerCase();
    if (!keepsCase && foldsDottedI) word = word.replaceAll("i\u0307", "i");
    return word.normalize("NFC");
  }

  /** Give a typed word's row, if it has one. "Mr." finds "mr". @param {string} typed */
  find(typed) {
    const word = this.spelled(typed);
    const row = this.rows.get(typed) ?? this.rows.get(word);
    if (row !== undefined || this.rules.isPlain) return row;
    return this.rows.get(word.replace(PUNCTUATION_AT_ENDS, ""));
  }

  /** Tell whether training would have cut a typed word in two at a hyphen. @param {string} typed */
  isCutAtHyphen(typed) {
    if (this.rules.isPlain || !/\p{L}\p{Pd}\p{L}/u.test(typed)) return false;
    return !this.words.some((word) => word.includes("-"));
  }

  /** List the word itself, then words that start with it. @param {string} typed */
  completions(typed) {
    const start = this.spelled(typed).toLowerCase();
    const exact = this.find(typed);
    const rows = exact === undefined ? [] : [exact];
    for (let row = 0; start && row < this.words.length && rows.length < SUGGESTIONS; row++) {
      if (row !== exact && this.lowerCased[row].startsWith(start)) rows.push(row);
    }
    return rows.map((row) => this.words[row]);
  }

  /** Tell whether some entries are of several words, as phrases and the names of items are. */
  hasPhrases() {
    return this.rules.joinsPhrases || this.words.some((word) => word.includes(" "));
  }

  /** List the known words within a phrase or a compound, such as "water" and "gate". @param {string} typed */
  partsOf(typed) {
    const pieces = typed.split(/[\s,]+/).flatMap((piece) => {
      return this.find(piece) === undefined ? piece.split(/[^\p{L}\p{M}\p{N}]+/u) : [piece];
    });
    const known = this.known(pieces);
    if (known.length) return known;
    for (let cut = SHORTEST_STEM; cut <= Math.min(typed.length, 60) - SHORTEST_STEM; cut++) {
      const halves = this.known([typed.slice(0, cut), typed.slice(cut)]);
      if (halves.length === 2) return halves;
    }
    return [];
  }

  /** Keep the typed words that are known, once each, as the page spells them. @param {string[]} typed */
  known(typed) {
    const rows = new Set(typed.flatMap((word) => this.find(word) ?? []));
    return [...rows].map((row) => this.words[row]);
  }

  /** List words that begin as this one does, such as "abolition" for "abolitionist". @param {string} typed */
  relatedForms(typed) {
    const word = this.spelled(typed).toLowerCase();
    /** @type {{row: number, shared: number}[]} */
    const related = [];
    this.lowerCased.forEach((other, row) => {
      const shared = sharedStart(word, other);
      const needed = LEAST_SHARE_OF_STEM * Math.min(word.length, other.length);
      if (shared >= Math.max(needed, SHORTEST_STEM)) related.push({ row, shared });
    });
    related.sort((a, b) => b.shared - a.shared);
    return related.slice(0, SUGGESTIONS).map(({ row }) => this.words[row]);
  }

  /** @param {string} typed */
  nearestSpellings(typed) {
    const word = this.spelled(typed).toLowerCase().slice(0, 60);
    const most = word.length > 3 ? 2 : 1;
    /** @type {string[][]} */
    const byDistance = [[], [], [], []];
    this.lowerCased.forEach((other, row) => {
      if (Math.abs(other.length - word.length) > most) return;
      const distance = editDistance(word, other, most);
      if (distance <= most) byDistance[distance].push(this.words[row]);
    });
    return byDistance.flat().slice(0, SUGGESTIONS);
  }
}
