// Numbers, names and shapes as the page shows them.
import { el, svg } from "./dom.js";

/** @param {number} value */
export const whole = (value) => value.toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** An undefined value is a dash, never 0. @param {number | null} value */
export function decimal(value, places = 2) {
  if (value === null) return "–";
  const size = Math.abs(value).toFixed(places);
  return value < 0 && Number(size) > 0 ? `−${size}` : size;
}

/** @param {number} p */
export function probability(p) {
  if (p < 1e-300) return "<1e-300";
  return p < 0.001 ? p.toExponential(0) : p.toFixed(3);
}

/** A column's name or a level. A long one may break after its own punctuation. @param {string} text */
export function term(text) {
  const parts = text.length > 24 ? text.split(/(?<=[_./])(?=\D)/) : [text];
  return el("bdi", { class: "term" }, ...parts.flatMap((part) => [part, el("wbr")]).slice(0, -1));
}

/** @param {Child[]} items @param {number} count How many there are, shown or not. */
export function listed(items, count = items.length) {
  const all = count > items.length ? [...items, `${whole(count - items.length)} more`] : items;
  return all.flatMap((item, at) => [at > 0 && (at === all.length - 1 ? " and " : ", "), item]);
}

/** @param {number} strength */
export function meter(strength) {
  const bar = el("span", { class: "bar" }, el("i", { style: `width: ${100 * strength}%` }));
  return el("span", { class: "meter" }, bar, el("b", {}, decimal(strength)));
}

/** Each shape's meaning, and a sketch of it. @type {Map<string, [string, string]>} */
export const SHAPES = new Map([
  ["linear", ["a straight trend", "M2 12 16 2"]],
  ["monotone", ["curved, in one direction", "M2 12Q14 12 16 2"]],
  ["u-shape", ["one turn", "M2 2Q9 22 16 2"]],
  ["wave", ["two or more turns", "M1 8Q5-3 9 7T17 6"]],
  ["step", ["two plateaus", "M2 11H9V3H16"]],
  ["fan", ["widening on both sides of its trend", "M16 2 2 7 16 12M9 7H16"]],
  ["ring", ["a closed loop", "M4 7a5 5 0 1 0 10 0a5 5 0 1 0-10 0"]],
  ["cross", ["separate branches", "M3 2 15 12M3 12 15 2"]],
  ["clusters", ["separate clumps", "M3 10a2 2 0 1 0 0-.1M11 4a2 2 0 1 0 0-.1"]],
  ["boundary", ["a filled region with an empty corner", "M2 12 16 2V12Z"]],
  ["groups", ["it differs between categories", "M3 12V8M9 12V2M15 12V5"]],
  ["other", ["plain structure of another kind", "M2 10 6 3 9 11 12 5 16 8"]],
  ["unclear", ["related, but in no clear shape", "M3 9h.1M7 4h.1M9 11h.1M12 6h.1M15 3h.1"]],
  ["none", ["no clear link", "M5 7H13"]],
]);

/** @param {string} shape */
export function shapeTag(shape) {
  const [meaning, sketch] = SHAPES.get(shape) ?? ["", ""];
  const icon = svg(
    "svg",
    { viewBox: "0 0 18 14", "aria-hidden": "true" },
    svg("path", { d: sketch }),
  );
  return el("span", { class: "shape", title: meaning }, sketch && icon, shape);
}

/** @param {Note} note */
export function noteTag({ kind, text }) {
  const warns = ["reversal", "leak", "dependent"].includes(kind);
  return el("span", { class: warns ? "note warns" : "note" }, text);
}
