// The findings that a table of correlations would hide, or get backwards.
import { card, gallery } from "./card.js";
import { data, hasNote } from "./data.js";
import { button, el, section } from "./dom.js";
import { counted, decimal, whole } from "./format.js";
import { showPairs } from "./table.js";

export function missedSection() {
  const drawn = data.pairs.filter((pair) => pair.found && pair.portrait);
  const reversed = drawn.filter((pair) => hasNote(pair, "reversal"));
  const gap = (/** @type {Pair} */ pair) => pair.strength - Math.abs(pair.portrait?.pearson ?? 0);
  const understated = drawn.filter((pair) => pair.portrait?.missed && !hasNote(pair, "reversal"));
  understated.sort((a, b) => gap(b) - gap(a));

  const part = (
    /** @type {string} */ title,
    /** @type {string} */ lead,
    /** @type {Pair[]} */ pairs,
    first = innerWidth < 600 ? 3 : 6,
  ) => {
    const withPearson = (/** @type {Pair} */ pair) =>
      card(pair, { aside: `r = ${decimal(pair.portrait?.pearson ?? null)}` });
    const about = el("p", { class: "lead" }, el("strong", {}, title), " ", lead);
    return (
      pairs.length > 0 && el("div", { class: "part" }, about, gallery(pairs, first, withPearson))
    );
  };
  const scope =
    drawn.length < data.discoveries
      ? `the ${whole(drawn.length)} findings drawn here`
      : "the findings";
  const none = reversed.length + understated.length === 0;
  return section(
    "missed",
    "What correlation would miss",
    none && `Among ${scope}, none is much stronger than its correlation says.`,
    part(
      "Trends that reverse.",
      "Pearson’s correlation, r, points one way, but within groups of a third column the trend runs the other.",
      varied(reversed),
      3,
    ),
    part(
      "Stronger than they look.",
      `Among ${scope}, these are the ones that Pearson’s correlation, r, understates most.`,
      varied(understated),
    ),
    categories(drawn),
  );
}

/**
 * Keeps each fact once, and puts a column's third and later pairs last.
 * @param {Pair[]} pairs
 */
function varied(pairs) {
  const [facts, uses] = [new Set(), data.names.map(() => 0)];
  /** @type {Pair[][]} */
  const [first, later] = [[], []];
  for (const pair of pairs) {
    if (facts.has(pair.repeats ?? pair.id)) continue;
    facts.add(pair.repeats ?? pair.id);
    const columns = [pair.x, pair.y].filter((column) => column !== data.target);
    (Math.max(...columns.map((column) => ++uses[column])) > 2 ? later : first).push(pair);
  }
  return [...first, ...later];
}

/** @param {Pair[]} drawn */
function categories(drawn) {
  const count = drawn.filter((pair) => pair.portrait?.pearson === null).length;
  const link = button(
    "link",
    () => showPairs({ shape: "groups" }),
    "List the pairs with categories",
  );
  const text = ` Correlation cannot be computed at all for ${counted(count, "finding")} with a column of unordered categories. `;
  return (
    count > 0 && el("p", { class: "lead part" }, el("strong", {}, "Categories."), text, link, ".")
  );
}
