// SPDX-License-Identifier: GPL-2.0
/** @file Loads the sections, puts the page together, and redraws it as the reader moves. */
import { Controls } from "page/controls.js";
import { byId } from "page/dom.js";
import { Recording, SECTIONS_EACH } from "page/recording.js";
import { Listing } from "page/listing.js";
import { Panel } from "page/panel.js";
import { makePlots } from "page/plots.js";
import { Run } from "page/run.js";
import { Frame } from "page/frame.js";
import { loadSections } from "page/reader.js";
import { Timeline } from "page/timeline.js";
import { Zoom } from "page/zoom.js";

const root = document.documentElement;
const [about, lines, ...sections] = await loadSections();
const run = new Run(about, lines);
const recordings = Array.from(
	{ length: sections.length / SECTIONS_EACH },
	(_, i) => new Recording(sections.slice(i * SECTIONS_EACH), run.steps),
);

export const timeline = new Timeline(recordings, run, draw);
export const panels = recordings.map((each, i) => new Panel(new Frame(run, each), timeline, i));
const zoom = new Zoom(panels.map((panel) => panel.map));
const plots = makePlots(timeline);
const listing = new Listing(timeline);
const controls = new Controls(timeline, zoom, () => setTheme(root.dataset.theme !== "dark"));
const container = byId("panels", HTMLElement);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let measured = "";

function draw() {
	for (const panel of panels) {
		panel.frame.seek(timeline.step, timeline.inner);
		panel.map.followFocus();
		panel.draw();
	}
	listing.draw();
	controls.draw();
	for (const part of [...panels, listing]) part.reveal();
	zoom.tip.hidden = true;
}

/** Returns whether the size or the theme has changed. */
function measure() {
	const { theme } = root.dataset;
	const now = [container.clientWidth, container.clientHeight, devicePixelRatio, theme].join();

	if (now === measured) return false;
	measured = now;
	zoom.measure();
	for (const panel of panels) panel.measure();
	for (const drawPlot of plots) drawPlot();
	return true;
}

/** @param {boolean} dark */
function setTheme(dark) {
	root.dataset.theme = dark ? "dark" : "light";
	if (measured && measure()) draw();
}

document.title = `${run.name} – alloclab`;
byId("title", HTMLElement).textContent = run.name;
container.dataset.count = String(recordings.length);
if (panels.every((panel) => panel.isCrowded)) container.classList.add("crowded");
container.replaceChildren(...panels.map((panel) => panel.element));
setTheme(prefersDark.matches);
measure();
timeline.follow(location.href);

prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
addEventListener("hashchange", (event) => timeline.follow(event.newURL));
new ResizeObserver(() => measure() && draw()).observe(container);
