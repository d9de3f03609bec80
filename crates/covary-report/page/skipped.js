// What was left out and why, and how the table was read.
import { data } from "./data.js";
import { el, section } from "./dom.js";
import { listed, term, whole } from "./format.js";

export function skippedSection() {
  const names = (/** @type {Part<string>} */ { shown, count }) => listed(shown.map(term), count);
  const drawn = data.pairs.filter((pair) => pair.portrait).length;
  const [tested, shown] = [data.tested, data.pairs.length].map(whole);
  const limits = [
    data.pairs.length < data.tested &&
      `Of the ${tested} pairs tested, the best ${shown} are listed.`,
    drawn < data.pairs.length && `Of the ${shown} pairs listed, ${whole(drawn)} are drawn.`,
  ].filter(Boolean);
  return section(
    "skipped",
    "What was skipped, and why",
    data.skipped.count === 0 && "No column was skipped.",
    bullets("Columns skipped", data.skipped, ([reason, some]) => [
      el("strong", {}, `${reason[0].toUpperCase()}${reason.slice(1)}: `),
      el("span", {}, ...names(some)),
    ]),
    bullets("Left off this page", { shown: limits, count: limits.length }, (line) => [line]),
    bullets("How the table was read and tested", data.remarks, (line) => [line]),
  );
}

/** @template T @param {string} title @param {Part<T>} part @param {(item: T) => Child[]} content */
function bullets(title, { shown, count }, content) {
  const items = shown.map((item) => el("li", {}, ...content(item)));
  if (count > shown.length) items.push(el("li", {}, `And ${whole(count - shown.length)} more.`));
  return count > 0 && el("div", { class: "part" }, el("h3", {}, title), el("ul", {}, ...items));
}
