// Axes for ticks that were chosen when the report was made.
import { END } from "./data.js";

export const FONT_SIZE = 11;
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
ruler.font = `${FONT_SIZE}px ${getComputedStyle(document.body).fontFamily}`;

/** @param {string[]} labels */
export const widest = (labels) =>
  Math.ceil(Math.max(0, ...labels.map((label) => ruler.measureText(label).width)));

/** Cuts the middle out of a label until it fits. @param {string} label @param {number} room */
export function clip(label, room) {
  const letters = [...label];
  let [text, keep] = [label, Math.min(letters.length - 1, Math.floor(room / 3))];
  for (; keep > 0 && widest([text]) > room; keep--) {
    const tail = Math.floor(keep / 3);
    text = [...letters.slice(0, keep - tail), "…", ...letters.slice(letters.length - tail)].join(
      "",
    );
  }
  return text;
}

/**
 * Draws marks, whose coordinates are places, within labelled axes.
 * @param {{ x: Axis, y: Axis, width: number, height: number, grid?: boolean }} frame
 * @param {(across: number, up: number) => Mark[]} marks Given the size of the area within the axes.
 */
export function framed({ x, y, width, height, grid = true }, marks) {
  const labelsOf = (/** @type {Axis} */ axis) => axis.ticks.map(([, label]) => label);
  const left = Math.min(widest(labelsOf(y)), Math.round(0.36 * width));
  const across = width - left - 20;
  const room = across / x.ticks.length - 4;
  const slanted = x.levels && widest(labelsOf(x)) > room;
  const longest = slanted ? Math.min(widest(labelsOf(x)), 0.26 * height) : 0;
  const bottom = 22 + Math.round(0.7 * longest);
  const up = height - bottom - 6;

  const xTicks = spaced(x.ticks, across, slanted ? 13 : x.levels ? 0 : widest(labelsOf(x)) + 6);
  const yTicks = spaced(y.ticks, up, 10.5);
  const place = (/** @type {[number, string]} */ [at]) => at;
  const text = { fontSize: FONT_SIZE, fill: "var(--muted)" };
  const lines = { stroke: "var(--grid)" };
  return Plot.plot({
    width,
    height,
    marginLeft: left + 8,
    marginRight: 12,
    marginTop: 6,
    marginBottom: bottom,
    style: { fontFamily: "inherit", overflow: "visible" },
    x: { domain: [0, END], axis: null },
    y: { domain: [0, END], axis: null },
    r: { type: "identity" },
    color: { type: "identity" },
    marks: [
      grid && (!x.levels || y.levels) ? Plot.ruleX(xTicks, { x: place, ...lines }) : null,
      grid && (!y.levels || x.levels) ? Plot.ruleY(yTicks, { y: place, ...lines }) : null,
      Plot.text(yTicks, {
        ...text,
        y: place,
        text: ([, label]) => clip(label, left),
        title: ([, label]) => label,
        frameAnchor: "left",
        textAnchor: "end",
        dx: -6,
      }),
      Plot.text(xTicks, {
        ...text,
        x: place,
        text: ([, label]) => (slanted ? clip(label, longest) : label),
        title: ([, label]) => label,
        frameAnchor: "bottom",
        lineAnchor: "middle",
        textAnchor: slanted ? "end" : "middle",
        rotate: slanted ? -45 : 0,
        dy: slanted ? 8 : 12,
      }),
      ...marks(across, up),
    ],
  });
}

/**
 * Drops the ticks that lie within `gap` pixels of the one before.
 * @param {Axis["ticks"]} ticks @param {number} length @param {number} gap
 */
function spaced(ticks, length, gap) {
  let last = -Infinity;
  return ticks.filter(([place]) => {
    const fits = (place / END) * length - last >= gap;
    if (fits) last = (place / END) * length;
    return fits;
  });
}
