// SPDX-License-Identifier: GPL-2.0
/** @file Running alloclab, and opening its pages in the Chromium that is on the PATH. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Returns what it printed. A rejected request, status 1, is still a result.
 * @param {string[]} words
 */
export function alloclab(words, input = "") {
	const { status, stdout, stderr } = spawnSync(join(ROOT, "build/alloclab"), words, {
		input,
		encoding: "utf8",
		maxBuffer: 1 << 28,
	});

	if (status !== 0 && status !== 1) throw new Error(`alloclab ${words.join(" ")}: ${stderr}`);
	return stdout;
}

export function launch() {
	const folders = (process.env.PATH ?? "").split(delimiter);
	const executablePath = folders.map((folder) => join(folder, "chromium")).find(existsSync);

	if (!executablePath) throw new Error("there is no chromium on the PATH");
	return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * Resolves once the page has been drawn.
 * @param {import("playwright-core").Page} page
 * @param {string} file
 */
export async function show(page, file, address = "") {
	await page.goto("about:blank");
	await page.goto(pathToFileURL(file).href + address);
	await page.evaluate(async () => void (await import("page/main.js")));
}
