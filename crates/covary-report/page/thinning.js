// A small plot has room for fewer levels than a large one.
import { END } from "./data.js";

/** The least height of a level, with its name. */
const LEVEL_HEIGHT = 13;

/** @param {Picture} picture @param {number} height @returns {Picture} */
export function thinned(picture, height) {
  if (picture.kind === "boxes" && picture.y.levels) {
    const { boxes } = picture;
    const room = Math.min(boxes.length, Math.floor((height - 28) / LEVEL_HEIGHT));
    // The boxes are sorted, so these run from one end to the other.
    const step = (boxes.length - 1) / Math.max(1, room - 1);
    const kept = Array.from({ length: room }, (_, at) => Math.round(at * step));
    return { ...picture, y: narrowed(picture.y, kept), boxes: kept.map((level) => boxes[level]) };
  }
  if (picture.kind === "counts") {
    const { x, y, counts } = picture;
    const room = Math.floor((height - 64) / LEVEL_HEIGHT);
    const rows = fullest(y, room, (j) => counts[j]);
    const columns = fullest(x, room + 2, (i) => rows.map((j) => counts[j][i]));
    const kept = rows.map((j) => columns.map((i) => counts[j][i]));
    return { ...picture, x: narrowed(x, columns), y: narrowed(y, rows), counts: kept };
  }
  return picture;
}

/**
 * Returns the levels with the most rows, in their own order. A scale keeps all its steps.
 * @param {Axis} axis @param {number} room @param {(level: number) => number[]} countsOf
 */
function fullest(axis, room, countsOf) {
  const levels = axis.ticks.map((_, level) => level);
  const totals = levels.map((level) => countsOf(level).reduce((sum, count) => sum + count, 0));
  levels.sort((a, b) => totals[b] - totals[a]);
  return levels.slice(0, axis.ordered ? undefined : room).sort((a, b) => a - b);
}

/** @param {Axis} axis @param {number[]} kept @returns {Axis} */
function narrowed(axis, kept) {
  const [shown, all] = [kept.length, axis.ticks.length];
  if (shown === all) return axis;
  return {
    ...axis,
    ticks: kept.map((level, at) => [(END * (at + 0.5)) / shown, axis.ticks[level][1]]),
    remark: axis.remark?.replace(/^\d+/, `${shown}`) ?? `${shown} of ${all} levels`,
  };
}
