// The scan's data, and the ways into it.

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
data.pairs.forEach((pair, id) => {
  pair.id = id;
});

/** The last place on an axis. */
export const END = 4095;

/** The later pairs that state each pair's fact. @type {Pair[][]} */
export const repeatsOf = data.pairs.map(() => []);
for (const pair of data.pairs) {
  if (pair.repeats !== undefined) repeatsOf[pair.repeats].push(pair);
}

/** @param {Pair} pair @param {Note["kind"]} kind */
export const hasNote = (pair, kind) => pair.notes.some((note) => note.kind === kind);

/** @param {Pair} pair */
export const nameOf = (pair) => `${data.names[pair.x]} and ${data.names[pair.y]}`;

/** Reads places written as two characters each. @param {string} text @returns {Point[]} */
export function decodePoints(text) {
  const bytes = atob(text);
  return Array.from({ length: bytes.length / 3 }, (_, at) => {
    const [a, b, c] = [0, 1, 2].map((byte) => bytes.charCodeAt(3 * at + byte));
    return [(a << 4) | (b >> 4), ((b & 15) << 8) | c];
  });
}

/**
 * Reads a letter for each shade and a number for each run of empty cells.
 * @param {Density} density
 * @returns {Segment[][]} The corners of the cells of each shade.
 */
export function decodeCells({ shades, across, up }) {
  /** @type {Segment[][]} */
  const cells = Array.from({ length: 8 }, () => []);
  const edge = (/** @type {Bins} */ bins, /** @type {number} */ bin) =>
    Math.max(0, Math.min(END, bins.start + bin * bins.width));
  let at = 0;
  for (const [token, run] of shades.matchAll(/(\d+)|[a-h]/g)) {
    if (!run) {
      const [i, j] = [at % across.count, Math.floor(at / across.count)];
      const shade = token.charCodeAt(0) - "a".charCodeAt(0);
      cells[shade].push([edge(across, i), edge(up, j), edge(across, i + 1), edge(up, j + 1)]);
    }
    at += run ? Number(run) : 1;
  }
  return cells;
}
