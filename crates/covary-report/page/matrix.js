// The strength between every two columns, with related columns side by side.
import { clip, FONT_SIZE, widest } from "./axes.js";
import { data } from "./data.js";
import { openPair } from "./detail.js";
import { el, fitted, section, svg } from "./dom.js";
import { decimal, term, whole } from "./format.js";
import { cellMarks } from "./marks.js";
import { key, ramp } from "./plots.js";

const shadeOf = (/** @type {number} */ hundredths) => Math.min(8, Math.floor(0.09 * hundredths));

export function matrixSection() {
  const { columns, strengths, sampled } = data.matrix;
  const size = columns.length;
  if (size < 2) return null;
  const pairs = new Map();
  for (const pair of data.pairs)
    pairs.set(`${pair.x} ${pair.y}`, pair).set(`${pair.y} ${pair.x}`, pair);
  const cursor = { row: 1, column: 0, outline: svg("rect"), left: 0, top: 0, side: 1 };
  const pairAt = () => pairs.get(`${columns[cursor.row]} ${columns[cursor.column]}`);
  const readout = el(
    "p",
    { class: "readout", role: "status" },
    "Point at a cell, or use the arrow keys.",
  );

  const moveTo = (/** @type {number} */ row, /** @type {number} */ column) => {
    if (Math.min(row, column) < 0 || Math.max(row, column) >= size) return false;
    Object.assign(cursor, { row, column });
    const { outline, left, top, side } = cursor;
    const box = { x: left + column * side, y: top + row * side, width: side, height: side };
    for (const [name, value] of Object.entries(box)) outline.setAttribute(name, `${value}`);
    const value = strengths[row * size + column];
    const [a, b] = [row, column].map((at) => term(data.names[columns[at]]));
    const strength = value === null ? "undefined" : decimal(value / 100);
    const shape = pairAt() ? `, ${pairAt().shape}` : " (not among the pairs listed)";
    readout.replaceChildren(
      ...(row === column ? [a] : [a, " and ", b, `: strength ${strength}${shape}`]),
    );
    holder.style.cursor = pairAt() ? "pointer" : "";
    return true;
  };
  const point = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const box = holder.firstElementChild?.getBoundingClientRect() ?? new DOMRect();
    const at = (/** @type {number} */ offset) => Math.floor(offset / cursor.side);
    return moveTo(at(clientY - box.top - cursor.top), at(clientX - box.left - cursor.left));
  };

  const label = "Strength matrix. Arrow keys move between cells, and Enter opens a pair.";
  const holder = el("div", {
    class: "scrolls",
    tabindex: "0",
    role: "application",
    "aria-label": label,
  });
  fitted(holder, (width) => {
    const { drawing, ...layout } = drawMatrix(width);
    Object.assign(cursor, layout, { outline: svg("rect", { class: "cursor" }) });
    drawing.append(cursor.outline);
    return drawing;
  });
  holder.addEventListener("pointermove", point);
  holder.addEventListener("click", (event) => point(event) && pairAt() && openPair(pairAt()));
  holder.addEventListener("focus", () => moveTo(cursor.row, cursor.column));
  holder.addEventListener("keydown", (event) => {
    const step = ARROWS.get(event.key);
    if (step) moveTo(cursor.row + step[1], cursor.column + step[0]);
    else if (event.key === "Enter" && pairAt()) openPair(pairAt());
    else return;
    event.preventDefault();
  });

  const lead = [
    "Related columns sit side by side, so a block is a family of columns.",
    size < data.columns &&
      `It shows the ${size} columns of the best findings, out of ${whole(data.columns)}.`,
    sampled !== null &&
      `Pairs that are not listed below were measured on a sample of ${whole(sampled)} rows.`,
    data.given.length > 0 && "These strengths are not adjusted.",
  ];
  const scale = key("Strength", el("span", {}, "0", ramp(0, 8), "1"));
  const panel = el(
    "div",
    { class: "panel padded" },
    el("div", { class: "above" }, readout, scale),
    holder,
  );
  return section("matrix", "Strength matrix", lead.filter(Boolean).join(" "), panel);
}

/** Each arrow key's step, rightward and downward. */
export const ARROWS = new Map([
  ["ArrowLeft", [-1, 0]],
  ["ArrowRight", [1, 0]],
  ["ArrowUp", [0, -1]],
  ["ArrowDown", [0, 1]],
]);

/** @param {number} room */
function drawMatrix(room) {
  const { columns, strengths } = data.matrix;
  const size = columns.length;
  const names = columns.map((column) => data.names[column]);
  const longest = Math.min(widest(names), Math.max(96, 0.24 * room));
  const slanted = (room - 1.7 * longest) / size > 22;
  const [left, right] = [longest + 10, slanted ? 0.7 * longest : 2];
  const top = (slanted ? 0.72 : 1) * longest + 14;
  const side = Math.max(11, Math.min(46, Math.floor((room - left - right) / size)));

  /** @type {Segment[][]} */
  const byShade = Array.from({ length: 9 }, () => []);
  const cells = strengths.flatMap((value, at) =>
    value === null ? [] : [{ x: at % size, y: Math.floor(at / size), value }],
  );
  const gap = 1 / side;
  for (const { x, y, value } of cells)
    byShade[shadeOf(value)].push([x, y, x + 1 - gap, y + 1 - gap]);
  for (let at = 0; at < size; at++) byShade[8].push([at, at, at + 1 - gap, at + 1 - gap]);
  const middle = (/** @type {string} */ _, /** @type {number} */ at) => at + 0.5;
  const labels = {
    text: (/** @type {string} */ name) => clip(name, longest),
    title: (/** @type {string} */ name) => name,
    fontSize: side < 13 ? FONT_SIZE - 1 : FONT_SIZE,
  };
  const drawing = Plot.plot({
    width: left + size * side + right,
    height: top + size * side + 2,
    marginLeft: left,
    marginRight: right,
    marginTop: top,
    marginBottom: 2,
    style: { fontFamily: "inherit", maxWidth: "none", margin: "0 auto" },
    x: { domain: [0, size], axis: null },
    y: { domain: [size, 0], axis: null },
    color: { type: "identity" },
    marks: [
      cellMarks(byShade, (shade) => `var(--shade-${shade})`),
      Plot.text(side >= 30 ? cells : [], {
        x: (cell) => cell.x + 0.5,
        y: (cell) => cell.y + 0.5,
        text: (cell) => decimal(cell.value / 100),
        fill: (cell) => (shadeOf(cell.value) >= 5 ? "var(--card)" : "var(--ink)"),
        fontSize: FONT_SIZE,
      }),
      Plot.text(names, { ...labels, y: middle, frameAnchor: "left", textAnchor: "end", dx: -6 }),
      Plot.text(names, {
        ...labels,
        x: middle,
        frameAnchor: "top",
        textAnchor: "start",
        lineAnchor: "middle",
        rotate: slanted ? -45 : -90,
        dy: -7,
      }),
    ],
  });
  return { drawing, left, top, side };
}
