// Every pair in a table that sorts, searches and filters.
import { pairLink } from "./card.js";
import { data, nameOf } from "./data.js";
import { openPair } from "./detail.js";
import { button, el, goTo, paged, section } from "./dom.js";
import { counted, decimal, meter, probability, shapeTag, whole } from "./format.js";

/**
 * @typedef {object} Heading
 * @property {string} name
 * @property {(pair: Pair) => number | string | null} value What it sorts by; null goes last.
 * @property {(pair: Pair) => Child} cell
 * @property {string} [kind]
 * @property {boolean} [largestFirst]
 */

const notesOf = (/** @type {Pair} */ pair) => pair.notes.map((note) => note.text).join("; ");

/** @type {Heading[]} */
const HEADINGS = [
  { name: "#", value: (pair) => pair.id, cell: (pair) => whole(pair.id + 1), kind: "number place" },
  { name: "Pair", value: nameOf, cell: (pair) => pairLink(pair), kind: "pair" },
  {
    name: "Strength",
    value: (pair) => pair.strength,
    cell: (pair) => meter(pair.strength),
    largestFirst: true,
  },
  { name: "Shape", value: (pair) => pair.shape, cell: (pair) => shapeTag(pair.shape) },
  ...data.measures.map((name, at) => ({
    name,
    value: (/** @type {Pair} */ pair) => pair.measures[at],
    cell: (/** @type {Pair} */ pair) => decimal(pair.measures[at]),
    kind: "number",
    largestFirst: true,
  })),
  { name: "q-value", value: (pair) => pair.q, cell: (pair) => probability(pair.q), kind: "number" },
  {
    name: "Rows",
    value: (pair) => pair.n,
    cell: (pair) => whole(pair.n),
    kind: "number",
    largestFirst: true,
  },
  { name: "Note", value: (pair) => notesOf(pair) || null, cell: notesOf, kind: "notes" },
];

const collator = new Intl.Collator("en", { numeric: true });
const search = el("input", { type: "search", placeholder: "A name or a note" });
const columnFilter = el("select");
const shapeFilter = el("select");
const onlyLeads = el("input", { type: "checkbox" });
const tally = el("p", { class: "tally", role: "status" });
const tableRows = el("tbody");
const tableFoot = el("div");
const order = { by: HEADINGS[0], descending: false };
const headCells = HEADINGS.map((heading) => {
  const sort = () => {
    order.descending = order.by === heading ? !order.descending : Boolean(heading.largestFirst);
    order.by = heading;
    refresh();
  };
  return el("th", { scope: "col", class: heading.kind ?? "" }, button("sort", sort, heading.name));
});

export function tableSection() {
  const used = [...new Set(data.pairs.flatMap((pair) => [pair.x, pair.y]))];
  used.sort((a, b) => collator.compare(data.names[a], data.names[b]));
  const shapes = [...new Set(data.pairs.map((pair) => pair.shape))].sort();
  columnFilter.append(
    new Option("Any", ""),
    ...used.map((at) => new Option(data.names[at], `${at}`)),
  );
  shapeFilter.append(new Option("Any", ""), ...shapes.map((shape) => new Option(shape, shape)));

  const hasRepeats = data.pairs.some((pair) => pair.repeats !== undefined);
  const filters = el(
    "div",
    { class: "filters" },
    el("label", {}, el("span", {}, "Search"), search),
    el("label", {}, el("span", {}, "Column"), columnFilter),
    el("label", {}, el("span", {}, "Shape"), shapeFilter),
    hasRepeats && el("label", { class: "check" }, onlyLeads, "Each fact once"),
    tally,
  );
  filters.addEventListener("input", refresh);
  refresh();

  const part = data.pairs.length < data.tested;
  const lead =
    part &&
    `These are the best ${whole(data.pairs.length)} of the ${whole(data.tested)} pairs tested.`;
  const table = el("table", {}, el("thead", {}, el("tr", {}, ...headCells)), tableRows);
  const heading = part ? "Table of pairs" : "Every pair";
  return section(
    "table",
    heading,
    lead,
    filters,
    el("div", { class: "panel scrolls" }, table),
    tableFoot,
  );
}

/** Moves to the table, filtered. @param {{ column?: number, shape?: string, words?: string }} filter */
export function showPairs({ column, shape, words = "" }) {
  [search.value, columnFilter.value, shapeFilter.value] = [words, `${column ?? ""}`, shape ?? ""];
  onlyLeads.checked = false;
  refresh();
  goTo("table");
}

function refresh() {
  const words = search.value.toLowerCase().split(/\s+/);
  const matches = (/** @type {Pair} */ pair) => {
    const text = `${nameOf(pair)} ${pair.shape} ${notesOf(pair)}`.toLowerCase();
    return (
      words.every((word) => text.includes(word)) &&
      ["", `${pair.x}`, `${pair.y}`].includes(columnFilter.value) &&
      ["", pair.shape].includes(shapeFilter.value) &&
      !(onlyLeads.checked && pair.repeats !== undefined)
    );
  };
  const pairs = data.pairs.filter(matches).sort(compare);
  const direction = order.descending ? "descending" : "ascending";
  headCells.forEach((cell, at) => {
    cell.setAttribute("aria-sort", HEADINGS[at] === order.by ? direction : "none");
  });
  const all = counted(data.pairs.length, "pair");
  tally.textContent = pairs.length < data.pairs.length ? `${whole(pairs.length)} of ${all}` : all;
  const none = el("p", { class: "more" }, "No pair matches.");
  const more = paged(tableRows, pairs, tableRow, 15, 100);
  tableFoot.replaceChildren(pairs.length > 0 ? more : none);
}

/** @param {Pair} first @param {Pair} second */
function compare(first, second) {
  const [a, b] = [order.by.value(first), order.by.value(second)];
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  const sign = typeof a === "string" ? collator.compare(a, `${b}`) : a - Number(b);
  return order.descending ? -sign : sign;
}

/** @param {Pair} pair */
function tableRow(pair) {
  const cells = HEADINGS.map(({ kind, cell }) => el("td", { class: kind ?? "" }, cell(pair)));
  const row = el("tr", { class: pair.found ? "" : "chance" }, ...cells);
  row.addEventListener("click", ({ target }) => {
    const onLink = target instanceof Element && target.closest("button");
    if (!onLink && getSelection()?.isCollapsed) openPair(pair);
  });
  return row;
}
