// SPDX-License-Identifier: GPL-2.0
/**
 * @file Times a report's page in headless Chromium: its size, opening it, and seeking in it.
 *
 * Usage: node tests/bench/report-page.js INPUT [OPTION]...    with the options of `alloclab report`
 * A seek is to a random step, and is timed to the end of its script, layout and canvas drawing.
 */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { alloclab, launch, show } from "../browser/browser.js";

const OPENINGS = 5;
const SEEKS = 100;

const folder = mkdtempSync(join(tmpdir(), "alloclab-bench-"));
const file = join(folder, "page.html");
const started = performance.now();

alloclab(["report", ...process.argv.slice(2), "-o", file]);
console.log(
	`written in ${Math.round(performance.now() - started)} ms: ${statSync(file).size} bytes`,
);

/** @type {(what: string, times: number[]) => void} */
const print = (what, times) => {
	const at = (/** @type {number} */ share) =>
		times.sort((a, b) => a - b)[Math.floor(share * (times.length - 1))].toFixed(1);

	console.log(`${what}: best ${at(0)} ms, median ${at(0.5)} ms, worst ${at(1)} ms`);
};
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
const openings = [];

for (let i = 0; i < OPENINGS; i++) {
	await show(page, file);
	openings.push(
		await page.evaluate(() =>
			new Promise(requestAnimationFrame).then(() => performance.now()),
		),
	);
}
print("open", openings);
print(
	"seek",
	await page.evaluate(async (seeks) => {
		const { timeline, panels } = await import("page/main.js");
		const times = [];

		for (let i = 1; i <= seeks; i++) {
			await new Promise(requestAnimationFrame);
			const start = performance.now();

			timeline.go(((i * 0.618034) % 1) * timeline.steps);
			for (const { map } of panels)
				map.canvas.getContext("2d")?.getImageData(0, 0, 1, 1);
			times.push(performance.now() - start);
		}
		return times;
	}, SEEKS),
);
await browser.close();
rmSync(folder, { recursive: true });
