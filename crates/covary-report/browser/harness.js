// Makes real reports with the built command, and opens them in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "covary-report-"));
const browser = await chromium.launch({ executablePath: findBrowser() });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function findBrowser() {
  const name = process.env.COVARY_BROWSER || "chromium";
  const onPath = process.env.PATH.split(delimiter).map((path) => join(path, name));
  return onPath.find(existsSync) ?? name;
}

/** Writes a file in the tests' folder, and returns its path. */
export function write(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Writes a table whose rows come from `row(index, normal)`, where `normal()` is seeded noise. */
export function table(name, headings, rows, row) {
  let state = 1;
  const uniform = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  const cell = (value) =>
    typeof value === "number" ? value.toFixed(4) : `"${value.replaceAll('"', '""')}"`;
  const lines = [headings, ...Array.from({ length: rows }, (_, at) => row(at, normal))];
  return write(name, lines.map((cells) => `${cells.map(cell).join(",")}\n`).join(""));
}

/** Scans a file. Returns the report's path and the findings that the command printed. */
export function scan(file, ...options) {
  const path = join(folder, "report.html");
  const command = [process.env.COVARY || "covary", ["scan", file, "--report", path, ...options]];
  command[1].push("--format", "json");
  const printed = execFileSync(...command, { stdio: "pipe", maxBuffer: 2 ** 28 });
  assert.ok(statSync(path).size < 5e6, "the report is under 5 MB");
  return { path, findings: JSON.parse(printed) };
}

/** Opens a page for `act`, then fails if it logged, threw, alerted or asked for anything. */
export async function visit(path, act, viewport = { width: 1280, height: 900 }) {
  const [page, url, faults] = [await browser.newPage({ viewport }), `${pathToFileURL(path)}`, []];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  try {
    await page.goto(url);
    await drawn(page);
    await act(page);
    await drawn(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until every plot that takes up room has been drawn. */
export function drawn(page) {
  return page.waitForFunction(
    () => ![...document.querySelectorAll(".drawing:empty")].some((plot) => plot.clientWidth > 0),
  );
}
