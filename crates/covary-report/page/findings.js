// The opening section: warnings, then the best pairs.
import { card, gallery, pairLink, pairName } from "./card.js";
import { data, hasNote } from "./data.js";
import { button, el, section } from "./dom.js";
import { counted, listed, term, whole } from "./format.js";
import { showPairs } from "./table.js";

/** With more findings than this between near-duplicate columns, they leave the gallery. */
const FEW_TWINS = 2;

export function findingsSection() {
  const found = data.pairs.filter((pair) => pair.found);
  const leading = data.pairs.filter((pair) => pair.lead !== undefined);
  leading.sort((a, b) => Number(a.lead) - Number(b.lead));
  if (found.length === 0) {
    const closest = leading.filter((pair) => pair.portrait).slice(0, 3);
    const lead = `No pair is related beyond what chance could give.${closest.length > 0 ? " These came closest." : ""}`;
    return section("findings", "Nothing found", lead, gallery(closest, 3));
  }
  const all = leading.filter((pair) => pair.found);
  const distinct = all.filter((pair) => pair.group === undefined);
  const setAside = distinct.length > 0 && all.length - distinct.length > FEW_TWINS;
  const facts = setAside ? distinct : all;
  const best = facts.filter((pair) => pair.portrait);

  const folded = found.some((pair) => pair.repeats !== undefined);
  const lead =
    "Strength runs from 0 (unrelated) to 1 (as closely related as can be), whatever the shape. " +
    `${folded ? "Pairs that say the same thing share a card. " : ""}Select a card for details.`;
  const part = `Only ${whole(best.length)} of ${whole(facts.length)} are drawn, to keep the page small.`;
  return section(
    "findings",
    data.target === null ? "Strongest findings" : `What predicts ${data.names[data.target]}`,
    lead,
    el("div", {}, leaks(found), reversals(found), dependence(found), nearDuplicates(setAside)),
    gallery(best, innerWidth < 600 ? 4 : 9, (pair, at) => card(pair, { rank: at + 1 })),
    best.length < facts.length && el("p", { class: "more" }, part),
  );
}

/** @param {boolean} setAside Whether the findings within the groups have left the gallery. */
function nearDuplicates(setAside) {
  const { shown, count } = data.groups;
  const item = (/** @type {Part<string>} */ names, /** @type {number} */ group) => {
    const pair = data.pairs.find((pair) => pair.group === group);
    return el(
      "li",
      {},
      ...listed(names.shown.map(term), names.count),
      ". ",
      pair && pairLink(pair, ["Plot"]),
    );
  };
  const rest = count > shown.length && el("li", {}, `And ${whole(count - shown.length)} more.`);
  const brief = shown.flatMap((names) => names.shown).join(", ").length < 80;
  const summary = el(
    "summary",
    {},
    el("strong", {}, `${counted(count, "group")} of near-duplicate columns`),
    brief ? `: ${shown.map((names) => names.shown.join(", ")).join("; ")}.` : ".",
    setAside && " Their links to each other are listed here, and not among the cards.",
  );
  return count > 0 && el("details", {}, summary, el("ul", {}, ...shown.map(item), rest));
}

/** @param {string} title @param {Child[]} text */
const warning = (title, ...text) =>
  el("p", { class: "warning" }, el("strong", {}, title), " ", ...text);

/** @param {Pair[]} found */
function leaks(found) {
  const pairs = found.filter((pair) => hasNote(pair, "leak"));
  if (pairs.length === 0) return null;
  const links = pairs.slice(0, 8).map((pair) => pairLink(pair, [term(data.names[pair.x])]));
  const [gives, it] = pairs.length > 1 ? ["give", "they"] : ["gives", "it"];
  return warning(
    pairs.length > 1 ? "Likely leaks." : "Likely leak.",
    ...listed(links, pairs.length),
    ` all but ${gives} away the target. Check that ${it} would be known when a prediction is needed.`,
  );
}

/** @param {Pair[]} found */
function reversals(found) {
  const pairs = found.filter((pair) => hasNote(pair, "reversal"));
  if (pairs.length === 0) return null;
  const noteOf = (/** @type {Pair} */ pair) =>
    pair.notes.find((note) => note.kind === "reversal")?.text;
  const shown = pairs.filter((pair) => pair.repeats === undefined).slice(0, 3);
  const one = new Set(pairs.map(noteOf)).size === 1;
  const chip = (/** @type {Pair} */ pair) => {
    const name = pair.y === data.target ? [term(data.names[pair.x])] : pairName(pair);
    return pairLink(pair, [...name, !one && el("span", { class: "and" }, `: ${noteOf(pair)}`)]);
  };
  const rest = pairs.length - shown.length;
  return warning(
    one ? `The trend ${noteOf(pairs[0])}` : "Some trends reverse.",
    one && `for ${counted(pairs.length, "pair")}. `,
    `${one ? "It" : "Each"} runs one way overall, and the other way inside each group.`,
    el(
      "span",
      { class: "chips" },
      ...shown.map(chip),
      rest > 0 && button("link", () => showPairs({ words: "reverses" }), `${whole(rest)} more`),
    ),
  );
}

/** @param {Pair[]} found */
function dependence(found) {
  const count = found.filter((pair) => hasNote(pair, "dependent")).length;
  const text = `They run in series or in blocks, so ${whole(count)} of the findings listed may be chance. Each has a note that says so.`;
  // A few such findings need no more than their own notes.
  return count >= found.length / 4 && warning("The rows are not independent.", text);
}
