// A pair's plot as a figure: the marks, the axes' titles, a key, and what is left out.
import { framed } from "./axes.js";
import { END } from "./data.js";
import { el, fitted, svg } from "./dom.js";
import { whole } from "./format.js";
import {
  boxMarks,
  countMarks,
  densityMarks,
  levelColour,
  mosaicMarks,
  pointMarks,
  SYMBOLS,
  splitMarks,
} from "./marks.js";
import { thinned } from "./thinning.js";

/** @param {Picture} picture @param {number} height In pixels, less the titles. */
export function figure(picture, height, explained = false) {
  const shown = thinned(picture, height);
  const { x, y, kind } = shown;
  const holder = el("div", {
    role: "img",
    "aria-label": `${KINDS[kind][0]} of ${y.title} against ${x.title}`,
    style: `height: ${height}px`,
  });
  fitted(holder, (width) => {
    const frame = { x: kind === "mosaic" ? SHARES : x, y, width, height, grid: kind !== "mosaic" };
    return framed(frame, (across, up) => marksOf(shown, across, up));
  });
  const caption = [...(explained ? [KINDS[kind][1]] : []), ...(shown.caveats ?? [])].join(". ");
  return el(
    "figure",
    { class: kind },
    axisTitle(y, "up"),
    holder,
    kind !== "mosaic" && axisTitle(x, "across"),
    keyOf(shown, explained),
    caption && el("figcaption", {}, `${caption}.`),
  );
}

/** The name of each kind of plot, and how to read it. */
const KINDS = {
  points: ["Scatter plot", "Each point is a row"],
  density: ["Density plot", "Each cell is shaded by the rows in it"],
  boxes: [
    "Box plot",
    "A box holds the middle half of a level’s rows, and its line is the median. Thin boxes hold few rows",
  ],
  mosaic: ["Mosaic plot", "Each band is split by share of its rows, and thicker bands hold more"],
  counts: ["Table of counts", "A circle’s area shows its number of rows"],
  split: ["Scatter plot by group", "Each point is a row, and each line is a group’s trend"],
};

/** @type {Axis} */
const SHARES = {
  title: "",
  ticks: [0, 50, 100].map((percent) => [(END * percent) / 100, `${percent}%`]),
  levels: false,
  ordered: true,
};

/** @param {Picture} picture @param {number} across @param {number} up @returns {Mark[]} */
function marksOf(picture, across, up) {
  switch (picture.kind) {
    case "points":
      return pointMarks(picture, across);
    case "density":
      return densityMarks(picture);
    case "boxes":
      return boxMarks(picture, across, up);
    case "mosaic":
      return mosaicMarks(picture, across, up);
    case "counts":
      return countMarks(picture, across, up);
    case "split":
      return splitMarks(picture, across);
  }
}

/** @param {Axis} axis @param {"up" | "across"} direction */
export function axisTitle({ title, remark, levels }, direction) {
  const arrow = (/** @type {string} */ text) =>
    !levels && el("span", { "aria-hidden": "true" }, text);
  return el(
    "div",
    { class: `axis ${direction}`, title },
    direction === "up" && arrow("↑"),
    el("bdi", {}, title),
    remark && el("small", {}, `(${remark})`),
    direction === "across" && arrow("→"),
  );
}

/** @param {Picture} picture @param {boolean} explained */
function keyOf(picture, explained) {
  if (picture.kind === "mosaic") {
    const { title, ticks, ordered } = picture.x;
    const colour = (/** @type {number} */ at) => levelColour(at, ticks.length, ordered);
    return key(title, ...ticks.map(([, name], at) => keyItem(name, colour(at), "square")));
  }
  if (picture.kind === "split") {
    const { by, groups, ordered } = picture;
    const colour = (/** @type {number} */ at) => levelColour(at, groups.length, ordered);
    const all = picture.trend && el("span", {}, el("i", { class: "dashes" }), "all rows");
    return key(by, ...groups.map(({ name }, at) => keyItem(name, colour(at), SYMBOLS[at])), all);
  }
  if (picture.kind === "density" && explained) {
    return key("Rows in a cell", el("span", {}, "1", ramp(1, 8), whole(picture.fullest)));
  }
  return null;
}

/** @param {string} title @param {Child[]} items */
export const key = (title, ...items) =>
  el("div", { class: "key" }, el("bdi", { class: "of" }, title), ...items);

/** @param {number} first @param {number} last */
export function ramp(first, last) {
  const shade = (/** @type {number} */ at) => el("i", { style: `background: var(--shade-${at})` });
  const shades = Array.from({ length: last - first + 1 }, (_, at) => shade(first + at));
  return el("span", { class: "ramp" }, ...shades);
}

/** Outlines like those of Plot's symbols. @type {Record<string, string>} */
const OUTLINES = {
  circle: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  triangle: "M0-5 5.2 4H-5.2z",
  square: "M-4.5-4.5h9v9h-9z",
  diamond: "M0-6 4 0 0 6-4 0z",
  cross: "M-5-1.7h3.3V-5h3.4v3.3H5v3.4H1.7V5h-3.4V1.7H-5z",
  star: "M0-6 1.4-1.9H5.7L2.2.7 3.5 4.9 0 2.3-3.5 4.9-2.2.7-5.7-1.9H-1.4z",
  wye: "M1.8 1V5.5H-1.8V1L-5.2-1-3.4-4 0-2 3.4-4 5.2-1z",
};

/** @param {string} name @param {string} fill @param {string} symbol */
export function keyItem(name, fill, symbol) {
  const mark = svg("path", { d: OUTLINES[symbol], fill });
  const icon = svg("svg", { viewBox: "-6 -6 12 12", "aria-hidden": "true" }, mark);
  return el("span", {}, icon, el("bdi", {}, name));
}
