// The pairs laid out by the look of their scatter plots.
import { clip, FONT_SIZE } from "./axes.js";
import { card } from "./card.js";
import { data, END, nameOf } from "./data.js";
import { openPair } from "./detail.js";
import { el, fitted, section, svg } from "./dom.js";
import { whole } from "./format.js";
import { SYMBOLS } from "./marks.js";
import { ARROWS } from "./matrix.js";
import { key, keyItem } from "./plots.js";

/** @typedef {{ pair: Pair, x: number, y: number }} Spot A pair's position, from the top left. */

export function mapSection() {
  /** @type {Spot[]} */
  const spots = data.pairs.flatMap((pair) => {
    const at = pair.portrait?.map;
    return at ? [{ pair, x: at[0] / END, y: 1 - at[1] / END }] : [];
  });
  if (spots.length < 3) {
    const why =
      "A map needs three or more findings between columns of numbers, and there are fewer.";
    return section("map", "Map of shapes", why);
  }
  const shapes = stylesOf(spots);
  const preview = el("div", { class: "preview" });
  const spoken = el("p", { class: "unseen", role: "status" });
  const ring = svg("circle", { class: "cursor", r: "10" });
  let current = spots[0];
  const select = (/** @type {Spot} */ spot) => {
    if (spot !== current || !preview.firstChild) preview.replaceChildren(card(spot.pair));
    current = spot;
    ring.setAttribute("cx", `${100 * spot.x}%`);
    ring.setAttribute("cy", `${100 * spot.y}%`);
  };
  select(current);

  const label = "Map of shapes. Arrow keys move between pairs, and Enter opens one.";
  const holder = el("div", {
    class: "atlas",
    tabindex: "0",
    role: "application",
    "aria-label": label,
  });
  fitted(holder, (width) => {
    const r = Math.min(6, Math.max(2.6, (0.1 * width) / Math.sqrt(spots.length)));
    const drawing = Plot.plot({
      width,
      height: holder.clientHeight,
      margin: 0,
      x: { domain: [0, 1], axis: null },
      y: { domain: [1, 0], axis: null },
      style: { fontFamily: "inherit" },
      marks: [
        shapes.map(({ members, fill, symbol }) =>
          Plot.dot(members, { x: "x", y: "y", r, fill, symbol, fillOpacity: 0.85 }),
        ),
        spots.length <= 16 && width > 500 ? spotNames(spots, holder.clientHeight) : null,
      ],
    });
    drawing.append(ring);
    return drawing;
  });

  const near = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const { left, top, width, height } = holder.getBoundingClientRect();
    return closest(spots, ({ x, y }) => {
      const distance = Math.hypot(left + x * width - clientX, top + y * height - clientY);
      return distance < 24 ? distance : Infinity;
    });
  };
  holder.addEventListener("pointermove", (event) => select(near(event) ?? current));
  holder.addEventListener("click", (event) => {
    const spot = near(event);
    if (spot) openPair(spot.pair);
  });
  holder.addEventListener("keydown", (event) => {
    const step = ARROWS.get(event.key);
    if (step) select(towards(spots, current, step) ?? current);
    else if (event.key === "Enter") openPair(current.pair);
    else return;
    spoken.textContent = `${nameOf(current.pair)}: ${current.pair.shape}`;
    event.preventDefault();
  });

  const items = shapes.map(({ shape, members, fill, symbol }) =>
    keyItem(`${shape} (${whole(members.length)})`, fill, symbol),
  );
  const lead =
    `Each mark is one of ${whole(spots.length)} findings between columns of numbers. Pairs whose ` +
    "plots look alike lie close together; the axes mean nothing.";
  const panel = el("div", { class: "panel padded" }, holder, key("Shape", ...items), spoken);
  return section("map", "Map of shapes", lead, el("div", { class: "beside" }, panel, preview));
}

/** Names the spots that have a line to themselves. @param {Spot[]} spots @param {number} height */
function spotNames(spots, height) {
  const crowds = (/** @type {Spot} */ a, /** @type {Spot} */ b) =>
    a !== b && Math.abs(a.y - b.y) * height < 13 && Math.abs(a.x - b.x) < 0.6;
  const named = spots.filter((spot) => !spots.some((other) => crowds(spot, other)));
  return [true, false].map((onLeft) =>
    Plot.text(
      named.filter(({ x }) => x < 0.5 === onLeft),
      {
        x: "x",
        y: "y",
        text: ({ pair }) => clip(nameOf(pair), 220),
        textAnchor: onLeft ? "start" : "end",
        dx: onLeft ? 15 : -15,
        fontSize: FONT_SIZE,
        fill: "var(--muted)",
      },
    ),
  );
}

/** Gives each shape a colour and a symbol, the commonest first. @param {Spot[]} spots */
function stylesOf(spots) {
  const shapes = [...new Set(spots.map(({ pair }) => pair.shape))].map((shape) => ({
    shape,
    members: spots.filter(({ pair }) => pair.shape === shape),
    vague: shape === "unclear",
  }));
  shapes.sort((a, b) => Number(a.vague) - Number(b.vague) || b.members.length - a.members.length);
  return shapes.map(({ shape, members, vague }, at) => ({
    shape,
    members,
    fill: vague ? "var(--faint)" : `var(--level-${at % 6})`,
    symbol: vague ? SYMBOLS[0] : SYMBOLS[at % SYMBOLS.length],
  }));
}

/** Returns the nearest spot in a direction. @param {Spot[]} spots @param {Spot} from @param {number[]} step */
function towards(spots, from, [dx, dy]) {
  return closest(spots, ({ x, y }) => {
    const ahead = (x - from.x) * dx + (y - from.y) * dy;
    return ahead > 0 ? ahead + 2 * Math.abs((x - from.x) * dy - (y - from.y) * dx) : Infinity;
  });
}

/** @param {Spot[]} spots @param {(spot: Spot) => number} distance */
function closest(spots, distance) {
  const distances = spots.map(distance);
  const least = Math.min(...distances);
  return least < Infinity ? spots[distances.indexOf(least)] : undefined;
}
