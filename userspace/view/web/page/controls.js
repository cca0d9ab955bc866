// SPDX-License-Identifier: GPL-2.0
/** @file The buttons, the keys that do the same, and playing. */
import { byId } from "page/dom.js";
import { grouped } from "page/text.js";

/** Steps a second. The first to play the whole run within SECONDS_A_RUN is chosen. */
const SPEEDS = [1, 3, 10, 100, 1000, 10000, 100000];
const SECONDS_A_RUN = 90;
/** The buttons that stop playing. */
const PAUSING = ["forward", "back", "start", "end", "peak", "failure", "collection"];

export class Controls {
	/**
	 * @param {Timeline} timeline
	 * @param {Zoom} zoom
	 * @param {() => void} themeChanged
	 */
	constructor(timeline, zoom, themeChanged) {
		const none = (/** @type {"failures" | "collections"} */ list) =>
			timeline.recordings.every((recording) => !recording[list].length);
		const fastEnough = SPEEDS.find((speed) => timeline.steps / speed <= SECONDS_A_RUN);

		this.timeline = timeline;
		this.byEvent = byId("by-event", HTMLInputElement);
		this.speed = byId("speed", HTMLSelectElement);
		this.slider = byId("slider", HTMLInputElement);
		/** While playing, the animation frame that has been asked for. */
		this.animation = 0;

		for (const speed of SPEEDS)
			this.speed.add(new Option(`${grouped(speed)} a second`, `${speed}`));
		this.speed.value = String(fastEnough ?? SPEEDS.at(-1));
		this.slider.max = String(timeline.steps);
		this.slider.oninput = () => timeline.go(this.slider.valueAsNumber);
		byId("failure", HTMLButtonElement).disabled = none("failures");
		byId("collection", HTMLButtonElement).disabled = none("collections");
		byId("collection", HTMLButtonElement).hidden = !timeline.recordings[0].collected;
		this.#bind(this.#actions(zoom, themeChanged));
	}

	/**
	 * Each has its button's id, if it has one, and its keys.
	 * @param {Zoom} zoom
	 * @param {() => void} themeChanged
	 * @returns {[string, string[], (byEvent: boolean) => void][]}
	 */
	#actions(zoom, themeChanged) {
		const { timeline } = this;
		const leap = Math.max(1, Math.round(timeline.steps / 20));
		const help = byId("keys", HTMLDialogElement);

		return [
			["play", [" "], () => (this.animation ? this.#pause() : this.#play())],
			// A presenter's clicker sends Page Up and Page Down.
			["forward", ["arrowright", "pagedown"], timeline.forward.bind(timeline)],
			["back", ["arrowleft", "pageup"], timeline.back.bind(timeline)],
			["", ["arrowdown"], () => timeline.go(timeline.step + leap)],
			["", ["arrowup"], () => timeline.go(timeline.step - leap)],
			["start", ["home"], () => timeline.go(0)],
			["end", ["end"], () => timeline.go(timeline.steps)],
			["peak", ["p"], () => timeline.toPeak()],
			["failure", ["f"], () => timeline.toFailure()],
			["collection", ["c"], timeline.toCollection.bind(timeline)],
			["", ["i"], () => this.byEvent.click()],
			["closer", ["+", "="], () => zoom.by(2)],
			["further", ["-"], () => zoom.by(1 / 2)],
			["", ["0"], () => zoom.by(0)],
			["link", ["l"], () => this.#copyLink()],
			["theme", ["t"], () => themeChanged()],
			["help", ["?"], () => (help.open ? help.close() : help.showModal())],
		];
	}

	/** @param {[string, string[], (byEvent: boolean) => void][]} actions */
	#bind(actions) {
		/** @type {(action: (typeof actions)[number], shifted: boolean) => void} */
		const perform = ([id, , act], shifted) => {
			if (PAUSING.includes(id)) this.#pause();
			act(this.byEvent.checked !== shifted);
		};

		for (const action of actions) {
			if (action[0])
				byId(action[0], HTMLButtonElement).onclick = (event) =>
					perform(action, event.shiftKey);
		}
		addEventListener("keydown", (event) => {
			const key = event.key.toLowerCase();
			const action = actions.find(([, keys]) => keys.includes(key));
			const modified = event.ctrlKey || event.metaKey || event.altKey;

			if (!action || modified || event.target === this.speed) return;
			event.preventDefault();
			perform(action, event.shiftKey);
		});
		// Once a speed is picked with the mouse, the arrow keys should step again.
		this.speed.onchange = () => this.speed.matches(":hover") && this.speed.blur();
	}

	#play() {
		const { timeline } = this;
		let [last, due] = [performance.now(), 1];
		const tick = () => {
			const now = performance.now();

			// A hidden tab gets no frames, and must not make up for them.
			due += (Math.min(now - last, 250) / 1000) * Number(this.speed.value);
			last = now;
			if (due >= 2) timeline.go(timeline.step + due);
			else if (due >= 1) timeline.forward(this.byEvent.checked);
			due %= 1;
			this.animation = requestAnimationFrame(tick);
			if (timeline.atEnd) this.#pause();
		};

		if (timeline.atEnd) timeline.go(0);
		byId("play", HTMLButtonElement).textContent = "Pause";
		tick();
	}

	#pause() {
		cancelAnimationFrame(this.animation);
		this.animation = 0;
		byId("play", HTMLButtonElement).textContent = "Play";
	}

	async #copyLink() {
		const button = byId("link", HTMLButtonElement);

		history.replaceState(null, "", this.timeline.address);
		try {
			await navigator.clipboard.writeText(location.href);
			button.textContent = "Copied";
		} catch {
			button.textContent = "See the address bar";
		}
		setTimeout(() => (button.textContent = "Link"), 1500);
	}

	draw() {
		const { run, step, steps, inner } = this.timeline;
		const part = inner ? `, part ${inner} of ${this.timeline.parts(step)}` : "";
		const along = (100 * step) / Math.max(steps, 1);

		this.slider.valueAsNumber = step;
		byId("position", HTMLOutputElement).textContent =
			`Step ${grouped(step)} of ${grouped(steps)}${part}`;
		byId("request", HTMLElement).textContent = run.request(step);
		byId("plots", HTMLElement).style.setProperty("--along", `${along}%`);
	}
}
