// A pair as a card, and as a link to its details.
import { data, hasNote, repeatsOf } from "./data.js";
import { openPair } from "./detail.js";
import { button, el, paged } from "./dom.js";
import { counted, meter, noteTag, shapeTag, term } from "./format.js";
import { figure } from "./plots.js";

/** @param {Pair} pair */
export const pairName = (pair) => [
  term(data.names[pair.x]),
  el("span", { class: "and" }, " and "),
  term(data.names[pair.y]),
];

/** @param {Pair} pair @param {Child[]} label */
export function pairLink(pair, label = pairName(pair)) {
  return button("link", () => openPair(pair), ...label);
}

/** @param {Portrait} portrait */
export function sentence(portrait) {
  const parts = portrait.sentence.map((part, at) => (at % 2 ? term(part) : part));
  return el("p", { class: "sentence" }, ...parts);
}

/** @param {Pair} pair @param {{ rank?: number, aside?: string }} extras */
export function card(pair, { rank, aside } = {}) {
  const { portrait } = pair;
  const picture = (hasNote(pair, "reversal") && portrait?.split) || portrait?.plot;
  const repeats = repeatsOf[pair.id].length;
  const tags = [
    ...pair.notes.slice(0, 2).map(noteTag),
    repeats > 0 && el("span", { class: "repeats" }, `+ ${counted(repeats, "similar pair")}`),
  ];
  return el(
    "article",
    { class: "card" },
    el(
      "h3",
      {},
      rank !== undefined && el("span", { class: "rank" }, `${rank}`),
      pairLink(pair, pair.y === data.target ? [term(data.names[pair.x])] : undefined),
    ),
    el(
      "div",
      { class: "facts" },
      shapeTag(pair.shape),
      aside && el("span", { class: "aside" }, aside),
      el("span", { class: "strength" }, "strength", meter(pair.strength)),
    ),
    picture ? figure(picture, 196) : el("div"),
    el(
      "div",
      {},
      portrait && sentence(portrait),
      tags.some(Boolean) && el("p", { class: "tags" }, ...tags),
    ),
  );
}

/** @param {Pair[]} pairs @param {number} first @param {(pair: Pair, at: number) => HTMLElement} make */
export function gallery(pairs, first, make = (pair) => card(pair)) {
  const cards = el("div", { class: "gallery" });
  return el("div", {}, cards, paged(cards, pairs, make, first, 12));
}
