// The model's vectors, scaled to length 1. `packing.py` writes each pair of their numbers as three
// digits in base 90.

const FIRST_DIGIT = "$".charCodeAt(0);
const SKIPPED_DIGIT = "<".charCodeAt(0);
const BASE = 90;
const LEVELS = 853;
const ZERO_LEVEL = (LEVELS - 1) / 2;

/** @param {string} text @param {number} position */
function digitAt(text, position) {
  const code = text.charCodeAt(position);
  return code > SKIPPED_DIGIT ? code - FIRST_DIGIT - 1 : code - FIRST_DIGIT;
}

/** @param {Float32Array} vector */
function normalise(vector) {
  let squares = 0;
  for (let index = 0; index < vector.length; index++) squares += vector[index] * vector[index];
  const scale = 1 / (Math.sqrt(squares) || 1);
  for (let index = 0; index < vector.length; index++) vector[index] *= scale;
  return vector;
}

export class Vectors {
  /** @param {string} text @param {number} count @param {number} dim */
  constructor(text, count, dim) {
    this.count = count;
    this.dim = dim;
    this.numbers = new Float32Array(count * dim + 1); // The last pair may be padded.
    for (let index = 0; 3 * index < text.length; index++) {
      let pair = 0;
      for (let position = 3 * index; position < 3 * index + 3; position++) {
        pair = pair * BASE + digitAt(text, position);
      }
      this.numbers[2 * index] = Math.floor(pair / LEVELS) - ZERO_LEVEL;
      this.numbers[2 * index + 1] = (pair % LEVELS) - ZERO_LEVEL;
    }
    for (let row = 0; row < count; row++) normalise(this.row(row));
  }

  /** @param {number} row */
  row(row) {
    return this.numbers.subarray(row * this.dim, (row + 1) * this.dim);
  }

  /**
   * Add the mean of each group of rows in `added`, take away that of `removed`, and give the
   * result's direction. It is all zeros if they cancel.
   * @param {number[][]} added @param {number[]} removed
   */
  direction(added, removed) {
    const total = new Float64Array(this.dim);
    /** @param {number[]} rows @param {number} sign */
    const addMean = (rows, sign) => {
      for (const row of rows) {
        this.row(row).forEach((number, index) => {
          total[index] += (sign * number) / rows.length;
        });
      }
    };
    for (const rows of added) addMean(rows, 1);
    addMean(removed, -1);
    return Math.hypot(...total) < 1e-9
      ? new Float32Array(this.dim)
      : normalise(Float32Array.from(total));
  }

  /** @param {Float32Array} direction @param {number} row */
  cosine(direction, row) {
    const { numbers, dim } = this;
    let total = 0;
    const start = row * dim;
    for (let index = 0; index < dim; index++) total += direction[index] * numbers[start + index];
    return total;
  }

  /** Give every row's cosine with a direction. @param {Float32Array} direction */
  cosines(direction) {
    return new Float32Array(this.count).map((_, row) => this.cosine(direction, row));
  }

  /**
   * Find the rows with the highest cosines, among the first `among` rows.
   * @param {Float32Array} direction @param {number} wanted @param {number[]} skipped
   */
  nearest(direction, wanted, skipped, among = this.count) {
    /** @type {{row: number, cosine: number}[]} */
    const best = [];
    for (let row = 0; row < Math.min(among, this.count); row++) {
      const cosine = this.cosine(direction, row);
      if ((best.length === wanted && cosine <= best[wanted - 1].cosine) || skipped.includes(row)) {
        continue;
      }
      best.push({ row, cosine });
      best.sort((a, b) => b.cosine - a.cosine).splice(wanted);
    }
    return best;
  }
}
