// SPDX-License-Identifier: GPL-2.0
/** @file The page as a reader drives it: by keys, buttons, the pointer and links. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { alloclab, show } from "./browser.js";
import { PAGE_FILE, openReport, page, script } from "./fixture.js";

const LECTURE = [
	"# two holes",
	"alloc a 200",
	"alloc b 256",
	"",
	"alloc c 256",
	"show",
	"free a  # a hole",
	"alloc d 400",
	"free b",
	"free b",
];
const OBJECTS = [
	"new junk",
	"new p refs=1",
	"set p.0 p",
	"let junk nil",
	"collect",
	"new q",
	"collect",
];

const text = (/** @type {string} */ selector) => page.locator(selector).allTextContents();
const position = async () => (await text("#position"))[0];

/** @param {string[]} keys */
async function press(...keys) {
	for (const key of keys) await page.keyboard.press(key);
}

/** Where the first map draws a byte: on the canvas, and in the window. @param {number} offset */
function placeOf(offset) {
	return page.evaluate(async (offset) => {
		const { map } = (await import("page/main.js")).panels[0];
		const { left, top } = map.canvas.getBoundingClientRect();
		const x = map.left + ((offset % map.rows.bytes) / map.rows.bytes) * map.width;
		const y = (map.rows.rowOf(offset) - map.top + 0.85) * map.rowHeight;
		const pixel = map.canvas.getContext("2d")?.getImageData(x, y, 1, 1).data ?? [];

		return { x: left + x, y: top + y, colour: [...pixel].slice(0, 3).join() };
	}, offset);
}

test("stepping marks the script's line, and stops at both ends", async () => {
	await openReport(script(LECTURE), "-a buddy --size 1K");
	await press("ArrowLeft");
	assert.equal(await position(), "Step 0 of 7");
	await press("ArrowRight", "ArrowRight", "PageDown", "ArrowRight");
	assert.deepEqual(await text("#listing .now"), ["7free a # a hole"]);
	assert.deepEqual(await text(".events button"), ["free 256 at 0"]);
	await page.click("#back");
	assert.deepEqual(await text("#request"), ["alloc c 256"]);
	await press("End", "ArrowRight");
	assert.equal(await position(), "Step 7 of 7");
	await page.click("#listing >> text=alloc b");
	assert.equal(await position(), "Step 2 of 7");
	await page.fill("#slider", "5");
	assert.equal(await position(), "Step 5 of 7");
});

test("splits show one at a time, and the address links to each", async () => {
	await press("Home", "Shift+ArrowRight");
	assert.deepEqual(await text(".events .now"), ["split 1K at 0"]);
	assert.deepEqual(await text(".structure g > title"), ["512 at 0", "512 at 512"]);
	await press("i", "ArrowRight");
	await page.waitForURL(/#step=1&inner=2$/);
	await show(page, PAGE_FILE, "#step=1&inner=2");
	assert.deepEqual(await text(".structure g > title"), [
		"256 at 0",
		"256 at 256",
		"512 at 512",
	]);
	await press("Shift+ArrowLeft", "Shift+ArrowLeft");
	assert.equal(await position(), "Step 0 of 7");
	await page.evaluate(() => (location.hash = "#step=99999&inner=junk"));
	await page.waitForSelector("text=Step 7 of 7");
});

test("jumps find the peak and each failure, and say why it failed", async () => {
	await press("p");
	assert.equal(await position(), "Step 3 of 7");
	await press("f");
	assert.deepEqual(await text(".failure"), [
		"Memory is fragmented: 512 bytes free, but the largest block is 256.",
	]);
	await press("f");
	assert.deepEqual(await text(".failure"), ["rejected: double-free"]);
});

test("the map colours used, wasted and free bytes, in either theme, and tells of each", async () => {
	await press("Home", "ArrowRight");
	const [used, wasted, free] = [await placeOf(150), await placeOf(230), await placeOf(400)];

	assert.equal(used.colour, "0,114,178");
	assert.match(wasted.colour, /240,176,48|184,122,0/);
	assert.equal(free.colour, "219,224,230");
	await page.mouse.move(used.x, used.y);
	assert.deepEqual(await text("#tip div"), [
		"a: In use",
		"256 bytes at 0",
		"200 asked for, 56 wasted",
		"order 4",
		"from step 1: alloc a 200",
	]);
	await press("t");
	assert.equal((await placeOf(150)).colour, "86,180,233");
});

test("zooming keeps the byte under the pointer in sight", async () => {
	const { x, y } = await placeOf(1000);

	await page.mouse.move(x, y);
	await page.mouse.wheel(0, -120);
	await page.waitForSelector("text=128 a row");
	assert.equal((await placeOf(1000)).colour, "57,65,77");
	await press("0");
	assert.deepEqual(await text("#scale"), ["256 a row"]);
});

test("playing runs to the end, and stops", async () => {
	await page.selectOption("#speed", "100");
	await page.click("#play");
	await page.waitForSelector("text=Step 7 of 7");
	assert.deepEqual(await text("#play"), ["Play"]);
});

test("each allocator gets the structure that suits it, on one timeline", async () => {
	await openReport(
		script(LECTURE),
		"-a slab:slab=512 -a freelist:order=lifo -a bitmap:chunk=128 --size 1K",
		"#step=4",
	);
	assert.deepEqual(await text(".panel:nth-child(1) .bits"), ["01", "10"]);
	assert.deepEqual(await text(".panel:nth-child(2) .node"), ["208 at 0", "304 at 720"]);
	assert.deepEqual(await text(".panel:nth-child(3) .bits"), ["00111100"]);
});

test("a collection can be found, and followed copy by copy", async () => {
	await openReport(script(OBJECTS), "-a copying --size 256");
	await press("c", "c");
	assert.equal(await position(), "Step 7 of 7");
	await press("Shift+C", "Shift+ArrowRight");
	assert.deepEqual(await text(".events .now"), ["copy @16 to @128"]);
	assert.deepEqual(await text(".structure g[class*=fill] text"), [
		"junk @0 · garbage",
		"p @16 moved",
		"p @128",
	]);
});

test("a failure gets the message that the terminal chooses", async () => {
	const lines = [
		...["alloc a 120", "alloc b 16", "alloc c 16", "alloc short 100"],
		...["free b", "alloc rounded 60", "alloc pieces 70"],
	];
	const options = "-a freelist:header=16 --size 128";
	const output = alloclab(["shell", "--in", "host", ...options.split(" ")], lines.join("\n"));
	const messages = [...output.matchAll(/^m(emory is .*)$/gm)].map(([, rest]) => `M${rest}.`);

	assert.equal(messages.length, 4);
	await openReport(script(lines), options);
	for (const message of messages) {
		await press("f");
		assert.deepEqual(await text(".failure"), [message]);
	}
});

test("the legend names only the fills that are in the heap", async () => {
	await openReport(script(LECTURE), "-a buddy --size 1K", "#step=1");
	assert.deepEqual(await text(".legend > span"), ["used 200", "wasted 56", "free 768"]);
});

test("an arena that starts as one free block is drawn before the first request", async () => {
	await openReport(script(LECTURE), "-a freelist --size 1K");
	assert.deepEqual(await text(".legend > span"), ["free 1K"]);
	assert.equal((await placeOf(400)).colour, "219,224,230");
});

test("an empty script and absurd sizes still make a page", async () => {
	await openReport(script(["show"]), "-a slab");
	await press("End", " ", "p", "+");
	assert.equal(await position(), "Step 0 of 0");
	await openReport(
		script(["alloc a 0xffffffffffffffff", "alloc b 0", "free @0xfffffffffffffff0"]),
		"-a buddy -a slab --size 16",
		"#step=1",
	);
	assert.match((await text(".failure"))[0], /^Memory is short/);
	await press("ArrowRight", "ArrowRight");
	assert.deepEqual(await text(".failure"), [
		"rejected: invalid-free",
		"rejected: invalid-free",
	]);
});

test("markup in a file's name and in its lines stays text", async () => {
	const markup = `</script><img src=x onerror="console.log('ran')"><!--&amp;`;
	const name = `<img src=x onerror=console.log(1)>'"&.al`;

	await openReport(
		script([`new __proto__ refs=1 # ${markup}`, `# ${markup}`], name),
		"-a marksweep --size 256",
		"#step=1",
	);
	assert.deepEqual(await text("#title"), [name]);
	assert.ok((await page.title()).startsWith(name));
	assert.deepEqual(await text("#listing .quiet"), [`# ${markup}`, `# ${markup}`]);
	assert.deepEqual(await text(".structure g[class*=fill] text"), ["__proto_ @0"]);
	assert.equal(await page.locator("img").count(), 0);
});
