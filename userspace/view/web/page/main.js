// SPDX-License-Identifier: GPL-2.0
/** @file Loads the tapes, puts the page together, and redraws it as the reader moves. */
import { Controls } from "page/controls.js";
import { byId } from "page/dom.js";
import { Lane, TAPES_A_LANE } from "page/lane.js";
import { Listing } from "page/listing.js";
import { Panel } from "page/panel.js";
import { makePlots } from "page/plots.js";
import { Run } from "page/run.js";
import { Scene } from "page/scene.js";
import { loadTapes } from "page/tape.js";
import { Timeline } from "page/timeline.js";
import { Zoom } from "page/zoom.js";

const [about, lines, ...tapes] = await loadTapes();
const run = new Run(about, lines);
const lanes = Array.from(
	{ length: tapes.length / TAPES_A_LANE },
	(_, i) => new Lane(tapes.slice(i * TAPES_A_LANE), run.steps),
);

export const timeline = new Timeline(lanes, run.steps, draw);
export const panels = lanes.map((lane, i) => new Panel(new Scene(run, lane), timeline, i));
const zoom = new Zoom(panels.map((panel) => panel.map));
const plots = makePlots(timeline);
const listing = new Listing(run, timeline);
const controls = new Controls(run, timeline, zoom, () =>
	setTheme(document.documentElement.dataset.theme !== "dark"),
);
const stage = byId("lanes", HTMLElement);
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let measured = "";

function draw() {
	for (const panel of panels) {
		panel.scene.seek(timeline.step, timeline.inner);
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
	const now = [
		stage.clientWidth,
		stage.clientHeight,
		devicePixelRatio,
		document.documentElement.dataset.theme,
	].join();

	if (now === measured) return false;
	measured = now;
	zoom.measure();
	for (const panel of panels) panel.measure();
	for (const plot of plots) plot.draw();
	return true;
}

/** @param {boolean} dark */
function setTheme(dark) {
	document.documentElement.dataset.theme = dark ? "dark" : "light";
	if (measured && measure()) draw();
}

document.title = `${run.name} – alloclab`;
byId("title", HTMLElement).textContent = run.name;
stage.dataset.count = String(lanes.length);
stage.classList.toggle(
	"crowded",
	panels.every((panel) => panel.isCrowded),
);
stage.replaceChildren(...panels.map((panel) => panel.element));
setTheme(prefersDark.matches);
measure();
timeline.follow(location.href);

prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
addEventListener("hashchange", (event) => timeline.follow(event.newURL));
new ResizeObserver(() => measure() && draw()).observe(stage);
