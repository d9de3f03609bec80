import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { drawn, scan, table, visit, write } from "./harness.js";

const BIKES = fileURLToPath(new URL("../../../examples/bikes.csv", import.meta.url));
const PHONE = { width: 390, height: 800 };

const nameOf = ({ x, y }) => `${x} and ${y}`;
const listed = (page) => page.locator("td.pair").allTextContents();
const heading = (page) => page.locator("dialog[open] h2").textContent();
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

test("the table filters and sorts, and a row opens its pair", async () => {
  const { path, findings } = scan(BIKES, "--measures", "pearson,xi");
  const expect = async (page, wanted) => {
    assert.ok(wanted.length > 0);
    assert.deepEqual(await listed(page), wanted.slice(0, 15).map(nameOf));
  };
  await visit(path, async (page) => {
    assert.equal(await page.locator("section").count(), 6);
    assert.equal(await page.locator(".card h3 button").first().textContent(), nameOf(findings[0]));
    await expect(page, findings);

    await page.getByRole("combobox", { name: "Shape" }).selectOption("u-shape");
    await expect(
      page,
      findings.filter((row) => row.shape_label === "u-shape"),
    );
    await page.getByRole("combobox", { name: "Shape" }).selectOption("");
    await page.getByRole("combobox", { name: "Column" }).selectOption({ label: "depot_kwh" });
    const own = findings.filter(({ x, y }) => [x, y].includes("depot_kwh"));
    await expect(page, own);

    await page.getByRole("button", { name: "xi", exact: true }).click();
    await expect(
      page,
      own.toSorted((a, b) => (b.xi ?? -9) - (a.xi ?? -9)),
    );
    await page.getByRole("searchbox").fill("no such column");
    assert.deepEqual(await listed(page), []);
    await page.getByRole("searchbox").fill("TEMPERATURE_C u-shape");

    const pair = own.find((row) => nameOf(row) === "temperature_c and depot_kwh");
    await page
      .locator("tbody tr", { hasText: nameOf(pair) })
      .locator(".meter")
      .click();
    assert.equal(await heading(page), nameOf(pair));
    const value = page.locator("dl > div", { hasText: /^xi/ }).locator("dd");
    assert.ok(Math.abs(Number(await value.textContent()) - pair.xi) < 1e-3);
    await drawn(page);
    assert.equal(await page.locator("dialog .curves svg").count(), 2);

    const alike = page.locator("dialog .alike button").first();
    const name = await alike.textContent();
    await alike.click();
    assert.equal(await heading(page), name);
    await page.goBack();
    await page.locator("dialog").waitFor({ state: "hidden" });
  });
});

test("the keyboard reaches a card, the matrix and the map", async () => {
  const { path, findings } = scan(BIKES);
  await visit(path, async (page) => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    const focused = () => page.locator(":focus").textContent();
    const close = async () => {
      await press("Escape");
      await page.waitForFunction(() => !location.hash);
    };
    for (let tabs = 0; tabs < 20 && !(await page.locator(".card :focus").count()); tabs++) {
      await press("Tab");
    }
    await press("Enter");
    assert.equal(await heading(page), nameOf(findings[0]));
    await close();
    assert.equal(await focused(), nameOf(findings[0]));

    await page.getByRole("button", { name: "Matrix" }).press("Enter");
    await press("Tab", "ArrowDown");
    const names = await page.locator(".readout .term").allTextContents();
    await press("Enter");
    assert.deepEqual((await heading(page)).split(" and ").sort(), names.sort());
    await close();

    await page.getByRole("button", { name: "Map", exact: true }).press("Enter");
    await press("Tab", "ArrowLeft", "ArrowUp");
    const previewed = await page.locator(".preview h3").textContent();
    await press("Enter");
    assert.equal(await heading(page), previewed);
  });
});

test("a reversal is coloured by its third column", async () => {
  const file = table("reversal.csv", ["kind", "length", "depth"], 450, (row, normal) => {
    const [kind, size] = [Math.floor(Math.abs(normal()) * 1e4 + row) % 3, normal()];
    return ["abc"[kind], 2 * kind + size, size - 2 * kind + 0.7 * normal()];
  });
  await visit(scan(file).path, async (page) => {
    const warning = page.locator(".warning", { hasText: "reverses within kind" });
    await warning.getByRole("button", { name: "length and depth" }).click();
    const key = await page.locator("dialog .split .key > *").allTextContents();
    assert.deepEqual(key, ["kind", "a", "b", "c", "all rows"]);
    await drawn(page);
    await page.getByRole("button", { name: "All rows together" }).click();
    assert.ok(await page.locator("dialog .split").isHidden());
  });
});

test("a target leads, a leak is named, and copies share a card", async () => {
  const headings = ["price", "price_cents", "area", "area_m2", "noise"];
  const file = table("houses.csv", headings, 500, (_, normal) => {
    const area = normal();
    const price = area + normal();
    return [price, 100 * price, area, 0.0929 * area, normal()];
  });
  await visit(scan(file, "--target", "price").path, async (page) => {
    assert.equal(await page.locator("h2").first().textContent(), "What predicts price");
    assert.match(await page.locator(".warning").first().textContent(), /^Likely leak. price_cents/);
    const cards = await page.locator("#findings .card h3 button").allTextContents();
    assert.deepEqual(
      cards.map((name) => name.replace("_m2", "")),
      ["price_cents", "area"],
    );
  });
});

test("near-duplicate columns do not fill the gallery", async () => {
  const headings = ["a", "b", "c", "d"].flatMap((name) => [name, `${name} again`]);
  const file = table("twins.csv", headings, 300, (_, normal) => {
    const a = normal();
    return [a, a + normal(), normal(), normal()].flatMap((v) => [v, v + 0.01 * normal()]);
  });
  await visit(scan(file).path, async (page) => {
    const first = await page.locator(".card h3 button").first().textContent();
    assert.equal(first.replaceAll(" again", ""), "a and b");
    await page.getByText("4 groups of near-duplicate columns").click();
    await page.locator("details li", { hasText: "c again" }).getByRole("button").click();
    assert.equal(await heading(page), "c and c again");
  });
});

test("hostile names and levels stay text, on a phone too", async () => {
  const names = [
    "</script><script>alert(1)</script>",
    '<img src=x onerror="alert(2)">',
    "<!--<script>{}$&",
    "__proto__",
    "W".repeat(100),
  ];
  const levels = ["<svg onload=alert(3)>", "constructor", "url(x)"];
  const file = table("<b>.csv", names, 300, (row, normal) => {
    const [level, size] = [levels[row % 3], normal()];
    const other = levels[(row + (size > 1 ? 1 : 0)) % 3];
    return [level, other, (row % 3) + size, size - 2 * (row % 3), normal() + size ** 2];
  });
  const { path, findings } = scan(file);
  const act = async (page) => {
    assert.equal(await page.title(), "<b>.csv · Covary report");
    assert.deepEqual(await listed(page), findings.map(nameOf));
    assert.equal(await overflow(page), 0);
    for (const [at, finding] of findings.entries()) {
      await page.evaluate((at) => location.assign(`#pair-${at + 1}`), at);
      await drawn(page);
      assert.equal(await heading(page), nameOf(finding));
    }
    assert.ok((await page.locator("svg text").allTextContents()).some((t) => t.includes("url(x)")));
    assert.equal(await page.locator("img, [onload], [onerror]").count(), 0);
    assert.equal(await page.locator("script").count(), 3);
  };
  await visit(path, act, PHONE);
});

test("a wide table's report says what it leaves out", async () => {
  const headings = Array.from({ length: 120 }, (_, at) => `column ${at}`);
  const file = table("wide.csv", headings, 40, (_, normal) => {
    const shared = normal();
    return headings.map((_, at) => normal() + (at < 14 ? 2 * shared : 0));
  });
  await visit(scan(file, "--top", "all").path, async (page) => {
    assert.match(await page.locator("#table .lead").textContent(), /5,000 of the 7,140 pairs/);
    assert.match(await page.locator("#matrix .lead").textContent(), /50 columns .* out of 120/);
    await page.getByRole("button", { name: "#" }).click();
    await page.locator("td.pair button").first().click();
    assert.match(await page.locator("dialog .empty").textContent(), /not drawn/);
  });
});

test("a long table is drawn as a density, and noise as nothing found", async () => {
  const long = table("long.csv", ["x", "y"], 110_000, (_, normal) => {
    const x = normal();
    return [x, x * x + normal()];
  });
  await visit(scan(long).path, async (page) => {
    const caption = await page.locator("#missed .density figcaption").textContent();
    assert.match(caption, /A sample of 100,000 of the 110,000 rows/);
  });
  const noise = table("noise.csv", ["x", "y"], 200, (_, normal) => [normal(), normal()]);
  await visit(scan(noise).path, async (page) => {
    assert.equal(await page.locator("h2").first().textContent(), "Nothing found");
  });
});

test("in a notebook, the report leaves the page around it alone", async () => {
  const code = "import covary, sys; print(covary.scan(sys.argv[1])._repr_html_())";
  const output = execFileSync("python", ["-X", "utf8", "-c", code, BIKES], { maxBuffer: 2 ** 24 });
  const around =
    '<meta charset="utf-8"><link rel="icon" href="data:,"><body style="height: 3000px">';
  const path = write("notebook.html", `${around}${output}`);
  await visit(path, async (page) => {
    const state = () =>
      page.evaluate(() => [scrollY, history.length, document.styleSheets.length, "d3" in window]);
    const [before, report] = [await state(), page.frameLocator("iframe")];
    await report.getByRole("button", { name: "Table" }).click();
    await report.locator("td.pair button").first().click();
    await report.locator("dialog .curves svg").first().waitFor();
    assert.deepEqual(await state(), before);
    assert.deepEqual(before.slice(2), [0, false]);
  });
});
