// Copies the plotting libraries and their licences from node_modules into page/vendor.
// With --check it only fails if they differ.
import { readFileSync, writeFileSync } from "node:fs";

const read = (path) =>
  readFileSync(new URL(`../../../node_modules/${path}`, import.meta.url), "utf8");

const packages = new Set(["@observablehq/plot"]);
for (const name of packages) {
  for (const needed of Object.keys(JSON.parse(read(`${name}/package.json`)).dependencies ?? {})) {
    // The others serve only d3-dsv's commands, and are not in the bundle.
    if (name !== "d3-dsv") packages.add(needed);
  }
}

// Packages with the same terms share one copy of them.
const byTerms = new Map();
for (const name of [...packages].sort()) {
  const [, holders, terms] = read(`${name}/LICENSE`).match(
    /^(.*?)\n\n((?:Permission|Redis|Anyone).*)$/s,
  );
  const key = terms.replace(/\s+/g, "");
  if (!byTerms.has(key)) byTerms.set(key, { terms: terms.trim(), lines: [] });
  byTerms.get(key).lines.push(`${name}: ${holders.trim().replace(/\n+/g, "; ")}`);
}
const sections = [...byTerms.values()].map(
  ({ terms, lines }) => `${lines.join("\n")}\n\n${terms}\n`,
);

const files = {
  "d3.min.js": read("d3/dist/d3.min.js"),
  "plot.umd.min.js": read("@observablehq/plot/dist/plot.umd.min.js"),
  LICENSES: sections.join("\n----------\n\n"),
};
for (const [name, text] of Object.entries(files)) {
  const path = new URL(`../page/vendor/${name}`, import.meta.url);
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  if (readFileSync(path, "utf8") !== text) throw new Error(`${name} is stale: npm run vendor`);
}
