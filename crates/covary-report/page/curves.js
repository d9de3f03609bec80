// The maximal-correlation transformations of a pair.
import { framed } from "./axes.js";
import { END } from "./data.js";
import { el, fitted } from "./dom.js";
import { counted, decimal } from "./format.js";
import { axisTitle } from "./plots.js";

/** @param {Picture} picture */
export function transformations({ x, y, curves }) {
  if (!curves) return null;
  const lead =
    "Give each column’s values the scores below, and the pair becomes as straight as it can be, " +
    `with a correlation of ${decimal(curves.correlation)} on ${counted(curves.rows, "row")}. ` +
    "A straight line means that the column needs no change.";
  return el(
    "div",
    {},
    el("h3", {}, "Maximal-correlation transformations"),
    el("p", { class: "lead" }, lead),
    el("div", { class: "curves" }, curveFigure(x, curves.x), curveFigure(y, curves.y)),
  );
}

/** @param {Axis} axis @param {Point[]} curve */
function curveFigure(axis, curve) {
  const values = curve.map(([, hundredths]) => hundredths / 100);
  const [low, high] = [Math.min(-1, ...values) - 0.3, Math.max(1, ...values) + 0.3];
  const placeOf = (/** @type {number} */ value) => (END * (value - low)) / (high - low);
  const step = Math.ceil((high - low) / 6);
  const round = Array.from({ length: 13 }, (_, at) => (at - 6) * step);
  /** @type {Axis} */
  const scores = {
    title: "score",
    ticks: round.filter((v) => v > low && v < high).map((v) => [placeOf(v), decimal(v, 0)]),
    levels: false,
    ordered: true,
  };
  const count = axis.ticks.length;
  const evenly = (/** @type {number} */ level) => (END * (level + 0.5)) / count;
  /** @type {Axis} */
  const x = axis.levels
    ? { ...axis, ticks: axis.ticks.map(([, name], level) => [evenly(level), name]) }
    : axis;
  const points = curve.map(([at], i) => [axis.levels ? evenly(at) : at, placeOf(values[i])]);

  const [height, stroke] = [190, "var(--mark)"];
  const label = `The score of each value of ${axis.title}`;
  const holder = el("div", { role: "img", "aria-label": label, style: `height: ${height}px` });
  fitted(holder, (width) =>
    framed({ x, y: scores, width, height }, () => [
      axis.ordered
        ? Plot.line(points, { stroke, strokeWidth: 2 })
        : Plot.ruleX(points, { x: "0", y1: placeOf(0), y2: "1", stroke }),
      axis.levels ? Plot.dot(points, { r: 3.5, fill: stroke }) : null,
    ]),
  );
  return el("figure", {}, axisTitle(scores, "up"), holder, axisTitle(x, "across"));
}
