// SPDX-License-Identifier: GPL-2.0
/** @file One browser and one scratch folder for a file of tests. Any error on the page fails. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach } from "node:test";
import { alloclab, launch, show } from "./browser.js";

const folder = mkdtempSync(join(tmpdir(), "alloclab-browser-"));
const browser = await launch();
/** @type {string[]} */
const errors = [];

export const PAGE_FILE = join(folder, "page.html");
export const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });

page.setDefaultTimeout(60_000);
page.on("pageerror", (error) => errors.push(error.message));
page.on("console", (message) => message.type() === "warning" || errors.push(message.text()));
page.on(
	"request",
	(request) => /^(file|data|blob):/.test(request.url()) || errors.push(request.url()),
);
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(async () => {
	await browser.close();
	rmSync(folder, { recursive: true });
});

/**
 * Returns the file's path.
 * @param {string[]} lines
 */
export function script(lines, name = "script.al") {
	writeFileSync(join(folder, name), lines.join("\n"));
	return join(folder, name);
}

/**
 * @param {string} input
 * @param {string} options
 */
export async function openReport(input, options, address = "") {
	alloclab(["report", input, ...options.split(" "), "--in", "host", "-o", PAGE_FILE]);
	await show(page, PAGE_FILE, address);
}
