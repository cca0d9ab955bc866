// SPDX-License-Identifier: GPL-2.0
/**
 * @file Where the reader is in the run, and the ways to move.
 *
 * `step` requests have been made. If `inner` is not 0, the last of them is only that many events
 * along. The page's address says the same, so any position can be linked to.
 */
import { partsOf } from "page/scene.js";

/** @import { Lane } from "page/lane.js" */

/** Browsers ration changes to the address, so it waits for the reader to stop. */
const ADDRESS_DELAY_MS = 150;

/** @type {(number: number, most: number) => number} */
const clamp = (number, most) => Math.max(0, Math.min(Math.floor(number) || 0, most));

export class Timeline {
	/**
	 * @param {Lane[]} lanes
	 * @param {number} steps
	 * @param {() => void} moved
	 */
	constructor(lanes, steps, moved) {
		this.lanes = lanes;
		this.steps = steps;
		this.moved = moved;
		this.step = 0;
		this.inner = 0;
		this.timer = 0;
	}

	/** The most positions that any lane has in a request. @param {number} step */
	parts(step) {
		return Math.max(1, ...this.lanes.map((lane) => partsOf(lane.story(step))));
	}

	get address() {
		return `#step=${this.step}${this.inner ? `&inner=${this.inner}` : ""}`;
	}

	/** @param {number} step */
	go(step, inner = 0) {
		this.step = clamp(step, this.steps);
		this.inner = inner < this.parts(this.step) ? clamp(inner, inner) : 0;
		clearTimeout(this.timer);
		this.timer = window.setTimeout(
			() => history.replaceState(null, "", this.address),
			ADDRESS_DELAY_MS,
		);
		this.moved();
	}

	/** @param {string} url */
	follow(url) {
		const fields = new URLSearchParams(new URL(url).hash.slice(1));

		this.go(Number(fields.get("step")), Number(fields.get("inner")));
	}

	get atEnd() {
		return this.step === this.steps && !this.inner;
	}

	/** @param {boolean} finely event by event */
	forward(finely) {
		if (this.inner) this.go(this.step, finely ? this.inner + 1 : 0);
		else if (!this.atEnd) this.go(this.step + 1, finely ? 1 : 0);
	}

	/** @param {boolean} finely */
	back(finely) {
		const inner = (this.inner || this.parts(this.step)) - 1;

		if (finely && inner) this.go(this.step, inner);
		else this.go(this.step - 1);
	}

	/** The first step at which live bytes are at their most. */
	toPeak() {
		let [peak, most] = [0, 0];

		for (const { history } of this.lanes) {
			history.live.forEach((bytes, step) => {
				if (bytes > most) [peak, most] = [step, bytes];
			});
		}
		this.go(peak);
	}

	/**
	 * The first of some steps after `from`; failing that, the first of all.
	 * @param {(lane: Lane) => number[]} stepsOf
	 * @param {number} from
	 */
	#next(stepsOf, from) {
		const after = (/** @type {number} */ start) =>
			Math.min(
				...this.lanes.map(
					(lane) =>
						stepsOf(lane).find((step) => step > start) ??
						Infinity,
				),
			);

		return [after(from), after(-1), this.step].find(Number.isFinite) ?? 0;
	}

	/** The first failure; or, from a failure, the next. */
	toFailure() {
		const atOne = this.lanes.some((lane) => lane.failures.includes(this.step));

		this.go(this.#next((lane) => lane.failures, atOne ? this.step : -1));
	}

	/** @param {boolean} finely to its start, not its end */
	toCollection(finely) {
		this.go(
			this.#next((lane) => lane.collections, this.step),
			finely ? 1 : 0,
		);
	}
}
