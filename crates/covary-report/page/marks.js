// The marks of each kind of plot.
import { decodeCells, decodePoints, END } from "./data.js";
import { svg } from "./dom.js";
import { counted } from "./format.js";

/** @type {import("@observablehq/plot").SymbolName[]} */
export const SYMBOLS = ["circle", "triangle", "square", "diamond", "cross", "star", "wye"];

/** The colour of one of up to six levels. @param {number} at @param {number} count */
export function levelColour(at, count, ordered = false) {
  return ordered && count > 2
    ? `var(--rank-${Math.round((5 * at) / (count - 1))})`
    : `var(--level-${at % 6})`;
}

/**
 * A mark of a few long paths, since thousands of elements would be slow.
 * @param {(x: (place: number) => number, y: (place: number) => number) => SVGElement[]} paths
 * @returns {import("@observablehq/plot").RenderFunction}
 */
function bulk(paths) {
  return (_, { x, y }) => (x && y ? svg("g", {}, ...paths(x, y)) : null);
}

/** @param {Segment[][]} byShade @param {(shade: number) => string} colour */
export function cellMarks(byShade, colour) {
  return bulk((x, y) =>
    byShade.map((cells, shade) => {
      const d = cells.map(([a, b, c, d]) => `M${x(a)} ${y(b)}H${x(c)}V${y(d)}H${x(a)}z`).join("");
      return svg("path", { d, fill: colour(shade), "shape-rendering": "crispEdges" });
    }),
  );
}

/** @param {Density} density */
export const densityMarks = (density) => [
  cellMarks(decodeCells(density), (shade) => `var(--shade-${shade + 1})`),
];

/** @param {Points} picture @param {number} across */
export function pointMarks(picture, across) {
  const points = decodePoints(picture.points);
  const size = Math.min(7, Math.max(2.6, (11 * Math.sqrt(across / 300)) / points.length ** 0.17));
  const style = {
    stroke: "var(--mark)",
    "stroke-width": `${size}`,
    "stroke-linecap": "round",
    "stroke-opacity": points.length > 800 ? "0.35" : "0.55",
  };
  // A path does not darken where it covers itself, so the points are dealt among several.
  const LAYERS = 11;
  const layers = bulk((x, y) =>
    Array.from({ length: LAYERS }, (_, layer) => {
      const dealt = points.filter((_, at) => at % LAYERS === layer);
      const d = dealt.map(([a, b]) => `M${x(a).toFixed(1)} ${y(b).toFixed(1)}h0`).join("");
      return svg("path", { d, ...style });
    }),
  );
  return [layers];
}

/** @param {Picture & Boxes} picture @param {number} across @param {number} up */
export function boxMarks({ x, y, boxes }, across, up) {
  const { ticks } = x.levels ? x : y;
  const half = Math.min((0.34 * END) / boxes.length, (20 * END) / (x.levels ? across : up));
  const most = Math.max(...boxes.map((box) => box.n));
  const rows = boxes.map((box, at) => {
    const [centre, name] = ticks[at];
    return { ...box, centre, name, half: half * (0.3 + 0.7 * (box.n / most) ** 0.3) };
  });
  /** @typedef {(typeof rows)[number]} Row */
  const [level, value] = x.levels ? ["x", "y"] : ["y", "x"];
  const span = (/** @type {number} */ from, /** @type {number} */ to, reach = 1) => ({
    [`${level}1`]: (/** @type {Row} */ row) => row.centre - reach * row.half,
    [`${level}2`]: (/** @type {Row} */ row) => row.centre + reach * row.half,
    [`${value}1`]: (/** @type {Row} */ row) => row.at[from],
    [`${value}2`]: (/** @type {Row} */ row) => row.at[to],
  });
  const strays = rows.flatMap((row) => row.beyond.map((place) => [row.centre, place]));
  return [
    Plot.link(rows, { ...span(0, 4, 0), stroke: "var(--mark)", strokeWidth: 1.25 }),
    Plot.rect(rows, {
      ...span(1, 3),
      fill: "var(--shade-2)",
      stroke: "var(--mark)",
      title: (row) => `${row.name}: median ${row.median}, ${counted(row.n, "row")}`,
    }),
    Plot.link(rows, { ...span(2, 2), stroke: "var(--shade-8)", strokeWidth: 2 }),
    Plot.dot(strays, {
      x: x.levels ? "0" : "1",
      y: x.levels ? "1" : "0",
      r: 1.6,
      fill: "var(--mark)",
      fillOpacity: 0.55,
    }),
  ];
}

/** @param {Picture & (Mosaic | Counts)} picture */
function tableCells({ x, y, counts }) {
  return counts.flatMap((row, j) => {
    const total = row.reduce((sum, count) => sum + count, 0);
    let before = 0;
    const cells = row.map((count, i) => {
      before += count;
      const title = `${y.ticks[j][1]} and ${x.ticks[i][1]}: ${counted(count, "row")}`;
      return { i, j, count, title, from: (before - count) / total, to: before / total };
    });
    return cells.filter((cell) => cell.count > 0);
  });
}

/** @param {Picture & Mosaic} picture @param {number} across @param {number} up */
export function mosaicMarks(picture, across, up) {
  const { x, bands } = picture;
  const cells = tableCells(picture);
  const heightOf = (/** @type {number} */ j) => ((bands[j][1] - bands[j][0]) / END) * up;
  const roomy = cells.filter(({ j, from, to }) => (to - from) * across > 34 && heightOf(j) > 15);
  const colour = (/** @type {number} */ i) => levelColour(i, x.ticks.length, x.ordered);
  return [
    Plot.rect(cells, {
      x1: (cell) => END * cell.from,
      x2: (cell) => END * cell.to,
      y1: (cell) => bands[cell.j][0],
      y2: (cell) => bands[cell.j][1],
      fill: (cell) => colour(cell.i),
      stroke: "var(--card)",
      title: "title",
    }),
    Plot.text(roomy, {
      x: (cell) => (END * (cell.from + cell.to)) / 2,
      y: (cell) => (bands[cell.j][0] + bands[cell.j][1]) / 2,
      // A name that fits spares the reader the legend, and the need to tell colours apart.
      text: ({ i, from, to }) => {
        const [name, share] = [x.ticks[i][1], `${Math.round(100 * (to - from))}%`];
        return (to - from) * across > 7 * name.length + 48 ? `${name} · ${share}` : share;
      },
      fill: (cell) => colour(cell.i).replace("--", "--on-"),
      fontSize: 11,
      pointerEvents: "none",
    }),
  ];
}

/** @param {Picture & Counts} picture @param {number} across @param {number} up */
export function countMarks(picture, across, up) {
  const { x, y } = picture;
  const cells = tableCells(picture);
  const fullest = Math.max(...cells.map((cell) => cell.count));
  const largest = Math.min(26, 0.6 * Math.min(across / x.ticks.length, up / y.ticks.length));
  return [
    Plot.dot(cells, {
      x: (cell) => x.ticks[cell.i][0],
      y: (cell) => y.ticks[cell.j][0],
      r: (cell) => Math.max(1, largest * Math.sqrt(cell.count / fullest)),
      fill: "var(--mark)",
      fillOpacity: 0.8,
      title: "title",
    }),
  ];
}

/** @param {Split} picture @param {number} across */
export function splitMarks({ groups, ordered, trend }, across) {
  const colour = (/** @type {number} */ at) => levelColour(at, groups.length, ordered);
  const line = (/** @type {Segment | null} */ ends, /** @type {object} */ style) =>
    ends &&
    Plot.link([ends], { x1: "0", y1: "1", x2: "2", y2: "3", strokeLinecap: "round", ...style });
  const halo = { stroke: "var(--card)", strokeWidth: 5, strokeOpacity: 0.85 };
  const many = groups.reduce((sum, group) => sum + group.points.length / 4, 0) > 500;
  const r = (across > 400 ? 3 : 2.2) * (many ? 0.75 : 1);
  return [
    ...groups.map(({ points }, at) =>
      Plot.dot(decodePoints(points), {
        r,
        symbol: SYMBOLS[at],
        fill: colour(at),
        fillOpacity: 0.55,
      }),
    ),
    line(trend, { stroke: "var(--ink)", strokeWidth: 2, strokeDasharray: "5 5" }),
    ...groups.flatMap((group, at) => [
      line(group.trend, halo),
      line(group.trend, { stroke: colour(at), strokeWidth: 2.5 }),
    ]),
  ];
}
