// Everything about one pair, in a dialog.
import { pairLink, pairName, sentence } from "./card.js";
import { transformations } from "./curves.js";
import { data, repeatsOf } from "./data.js";
import { button, el } from "./dom.js";
import { decimal, meter, noteTag, probability, SHAPES, shapeTag, term, whole } from "./format.js";
import { figure } from "./plots.js";
import { showPairs } from "./table.js";

const MEANINGS = new Map([
  ["pearson", "straight-line correlation"],
  ["spearman", "correlation of ranks"],
  ["spearman_binned", "correlation of ranks, estimated"],
  ["kendall", "agreement of order"],
  ["dcor", "distance correlation"],
  ["dcor_sq_unbiased", "squared distance correlation"],
  ["dcor_binned", "distance correlation, estimated"],
  ["xi", "how nearly the first fixes the second"],
  ["mi", "mutual information, in nats"],
  ["mic", "maximal information coefficient"],
  ["mic_e", "maximal information coefficient"],
  ["rdc", "randomised dependence coefficient"],
  ["hgr", "maximal correlation"],
]);

const dialog = el("dialog", { "aria-labelledby": "pair-heading" });
/** A frame shares its history with the page around it, so it leaves the history alone. */
const ownsHistory = window.top === window;

/** Adds the dialog to the page. An address that ends in `#pair-3` opens the third pair. */
export function installDetail() {
  document.body.append(dialog);
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  if (!ownsHistory) return;
  const follow = () => {
    const pair = data.pairs[Number(location.hash.match(/^#pair-(\d+)$/)?.[1]) - 1];
    if (pair) showDetail(pair);
    else dialog.close();
  };
  dialog.addEventListener("close", () => {
    if (dialog.open || !location.hash) return;
    if (history.state?.opened) history.back();
    else history.replaceState(null, "", location.href.split("#")[0]);
  });
  // Going back must not undo a move that was made as the dialog closed.
  history.scrollRestoration = "manual";
  addEventListener("popstate", follow);
  follow();
}

/** @param {Pair} pair */
export function openPair(pair) {
  const address = `#pair-${pair.id + 1}`;
  if (ownsHistory && dialog.open) history.replaceState(history.state, "", address);
  else if (ownsHistory) history.pushState({ opened: true }, "", address);
  showDetail(pair);
}

/** @param {Pair} pair */
function showDetail(pair) {
  const { portrait } = pair;
  const heading = el("h2", { id: "pair-heading", tabindex: "-1" }, ...pairName(pair));
  const close = button("outlined", () => dialog.close(), "Close");
  const body = el(
    "div",
    { class: "body" },
    portrait && sentence(portrait),
    pair.notes.length > 0 && el("p", { class: "tags" }, ...pair.notes.map(noteTag)),
    el("div", { class: "beside" }, el("div", {}, ...pictures(pair)), numbers(pair)),
    portrait && transformations(portrait.plot),
    portrait && lookAlikes(portrait),
    relatives(pair),
  );
  dialog.replaceChildren(el("header", {}, heading, close), body);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  heading.focus({ preventScroll: true });
}

/** @param {Pair} pair */
function pictures(pair) {
  if (!pair.portrait) {
    const why =
      "This pair is not drawn, to keep the report small. The command covary pair draws it.";
    return [el("p", { class: "empty" }, why)];
  }
  const { plot, split } = pair.portrait;
  const height = innerWidth < 600 ? 280 : 380;
  const levels = plot.y.levels ? plot.y.ticks.length : 0;
  const plain = figure(plot, Math.max(height, 16 * levels + 100), true);
  if (!split) return [plain];
  const coloured = figure(split, height, true);
  const views = [
    { name: [el("span", {}, "By ", term(split.by))], shown: coloured },
    { name: ["All rows together"], shown: plain },
  ];
  const choose = (/** @type {number} */ chosen) => {
    views.forEach(({ shown }, at) => {
      shown.hidden = at !== chosen;
      switches[at].setAttribute("aria-pressed", `${at === chosen}`);
    });
  };
  const switches = views.map(({ name }, at) => button("outlined", () => choose(at), ...name));
  choose(0);
  return [el("p", { class: "switches" }, ...switches), coloured, plain];
}

/** @param {Pair} pair */
function numbers(pair) {
  const row = (/** @type {string} */ name, /** @type {Child} */ value, meaning = "") =>
    el("div", {}, el("dt", {}, name, el("small", {}, meaning)), el("dd", {}, value));
  const sure = pair.confidence === null ? "" : `; confidence ${decimal(pair.confidence)}`;
  const measures = data.measures.map((name, at) => {
    const value = pair.measures[at];
    return row(
      name,
      decimal(value, 3),
      value === null ? "undefined for this pair" : MEANINGS.get(name),
    );
  });
  return el(
    "dl",
    {},
    row("strength", meter(pair.strength), "0 to 1, whatever the shape"),
    row("shape", shapeTag(pair.shape), (SHAPES.get(pair.shape)?.[0] ?? "the model’s label") + sure),
    row("rows", whole(pair.n), "with a value in both columns"),
    row("p-value", probability(pair.p), "how often chance looks like this"),
    row("q-value", probability(pair.q), "the same, allowing for all pairs tested"),
    ...measures,
  );
}

/** @param {Portrait} portrait */
function lookAlikes({ alike }) {
  const small = (/** @type {[number, number]} */ [id, similarity]) => {
    const pair = data.pairs[id];
    return el(
      "article",
      { class: "card small" },
      el("h4", {}, pairLink(pair)),
      el("div", { class: "facts" }, shapeTag(pair.shape), `similarity ${decimal(similarity)}`),
      pair.portrait && figure({ ...pair.portrait.plot, caveats: [] }, 130),
    );
  };
  const cards = el("div", { class: "alike" }, ...alike.map(small));
  return alike.length > 0 && el("div", {}, el("h3", {}, "Look-alikes"), cards);
}

/** @param {Pair} pair */
function relatives(pair) {
  const first = data.pairs[pair.repeats ?? pair.id];
  const same = [first, ...repeatsOf[first.id]].filter((other) => other !== pair);
  const links = same.slice(0, 12).map((other) => el("li", {}, pairLink(other)));
  if (same.length > links.length)
    links.push(el("li", {}, `and ${whole(same.length - links.length)} more`));
  const everyPair = (/** @type {number} */ column) => {
    const show = () => {
      dialog.close();
      showPairs({ column });
    };
    return button("link", show, term(data.names[column]));
  };
  return el(
    "div",
    {},
    same.length > 0 && el("h3", {}, "Pairs that say the same"),
    same.length > 0 && el("ul", { class: "same" }, ...links),
    el(
      "p",
      { class: "onward" },
      "List every pair of ",
      everyPair(pair.x),
      " or of ",
      everyPair(pair.y),
      ".",
    ),
  );
}
