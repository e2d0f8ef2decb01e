// The vectors, as `report/packing.py` writes them: two numbers in three characters.

const [FIRST, SKIPPED, BASE, LEVELS] = [36, 60, 90, 853];

/** @param {Float32Array} vector */
function normalise(vector) {
  let squares = 0;
  for (let at = 0; at < vector.length; at++) squares += vector[at] * vector[at];
  const scale = 1 / (Math.sqrt(squares) || 1);
  for (let at = 0; at < vector.length; at++) vector[at] *= scale;
  return vector;
}

export class Vectors {
  /** @param {string} text @param {number} count @param {number} dim */
  constructor(text, count, dim) {
    this.count = count;
    this.dim = dim;
    this.numbers = new Float32Array(count * dim + 1);
    for (let at = 0; 3 * at < text.length; at++) {
      let pair = 0;
      for (let place = 3 * at; place < 3 * at + 3; place++) {
        const code = text.charCodeAt(place);
        pair = pair * BASE + code - FIRST - Number(code > SKIPPED);
      }
      this.numbers[2 * at] = Math.floor(pair / LEVELS) - (LEVELS - 1) / 2;
      this.numbers[2 * at + 1] = (pair % LEVELS) - (LEVELS - 1) / 2;
    }
    for (let row = 0; row < count; row++) normalise(this.row(row));
  }

  /** @param {number} row */
  row(row) {
    return this.numbers.subarray(row * this.dim, (row + 1) * this.dim);
  }

  /** The direction of a weighted sum. @param {[number, number][]} terms Rows, with their weights. */
  sum(terms) {
    const total = new Float32Array(this.dim);
    for (const [row, weight] of terms) {
      this.row(row).forEach((number, at) => {
        total[at] += weight * number;
      });
    }
    return normalise(total);
  }

  /** @param {Float32Array} direction @param {number} row */
  cosine(direction, row) {
    const { numbers, dim } = this;
    let total = 0;
    for (let at = 0, start = row * dim; at < dim; at++)
      total += direction[at] * numbers[start + at];
    return total;
  }

  /** @param {Float32Array} direction @param {number} wanted @param {number[]} skipped */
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
