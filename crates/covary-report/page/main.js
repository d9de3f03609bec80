// Puts the page together.
import { data } from "./data.js";
import { installDetail } from "./detail.js";
import { button, el, goTo } from "./dom.js";
import { findingsSection } from "./findings.js";
import { counted, listed, term, whole } from "./format.js";
import { mapSection } from "./map.js";
import { matrixSection } from "./matrix.js";
import { missedSection } from "./missed.js";
import { skippedSection } from "./skipped.js";
import { tableSection } from "./table.js";

function masthead() {
  const summary = el(
    "p",
    {},
    `${counted(data.rows, "row")} and ${counted(data.columns, "column")}. `,
    el("strong", {}, `${whole(data.discoveries)} of ${counted(data.tested, "pair")}`),
    data.discoveries === 1 ? " is related" : " are related",
    ...(data.given.length > 0 ? [" after adjusting for ", ...listed(data.given.map(term))] : []),
    `, at a false discovery rate of ${Number((100 * data.fdr).toPrecision(3))}%.`,
  );
  return el(
    "header",
    { class: "masthead" },
    el("h1", {}, data.title ?? "Which columns are related"),
    summary,
  );
}

/** @param {[string, HTMLElement][]} parts */
function contents(parts) {
  const links = parts.map(([name, part]) => button("tab", () => goTo(part.id), name));
  const mark = () => {
    const passed = parts.filter(([, part]) => part.getBoundingClientRect().top < innerHeight / 3);
    links.forEach((link, at) => {
      link.setAttribute("aria-current", `${at === Math.max(0, passed.length - 1)}`);
    });
  };
  addEventListener("scroll", mark, { passive: true });
  requestAnimationFrame(mark);
  const brand = el("span", { class: "brand" }, "Covary");
  return el("nav", { "aria-label": "Sections" }, el("div", {}, brand, ...links));
}

/** @type {[string, HTMLElement | null][]} */
const sections = [
  ["Findings", findingsSection()],
  ["Missed", missedSection()],
  ["Matrix", matrixSection()],
  ["Table", tableSection()],
  ["Map", mapSection()],
  ["Skipped", skippedSection()],
];
const present = /** @type {[string, HTMLElement][]} */ (sections.filter(([, part]) => part));
const credit = `Made by Covary ${data.version}, and drawn with Observable Plot. A link between two columns does not show that one causes the other.`;
document.body.append(
  contents(present),
  el("main", {}, masthead(), ...present.map(([, part]) => part), el("footer", {}, credit)),
);
installDetail();
