// SPDX-License-Identifier: GPL-2.0
/**
 * @file Where the reader is in the run, and the ways to move.
 *
 * `step` requests have been made. If `inner` is not 0, the last of them is only that many events
 * along. The page's address says the same, so any position can be linked to.
 */
import { partsOf } from "page/frame.js";
import { clamp } from "page/math.js";

/** Browsers ration changes to the address, so it waits for the reader to stop. */
const ADDRESS_DELAY_MS = 150;

export class Timeline {
	/**
	 * @param {Recording[]} recordings
	 * @param {Run} run
	 * @param {() => void} moved
	 */
	constructor(recordings, run, moved) {
		this.recordings = recordings;
		this.run = run;
		this.steps = run.steps;
		this.moved = moved;
		this.step = 0;
		this.inner = 0;
		this.timer = 0;
	}

	/** The most positions that any recording has in a request. @param {number} step */
	parts(step) {
		return Math.max(1, ...this.recordings.map((each) => partsOf(each.outcome(step))));
	}

	get address() {
		return `#step=${this.step}${this.inner ? `&inner=${this.inner}` : ""}`;
	}

	/** @param {number} step */
	go(step, inner = 0) {
		this.step = clamp(Math.floor(step) || 0, 0, this.steps);
		this.inner = inner < this.parts(this.step) ? Math.max(Math.floor(inner), 0) : 0;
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

	/** @param {boolean} byEvent whether to stop inside requests */
	forward(byEvent) {
		if (this.inner) this.go(this.step, byEvent ? this.inner + 1 : 0);
		else if (!this.atEnd) this.go(this.step + 1, byEvent ? 1 : 0);
	}

	/** @param {boolean} byEvent */
	back(byEvent) {
		const inner = (this.inner || this.parts(this.step)) - 1;

		if (byEvent && inner) this.go(this.step, inner);
		else this.go(this.step - 1);
	}

	/** The first step at which live bytes are at their most. */
	toPeak() {
		let [peak, most] = [0, 0];

		for (const { history } of this.recordings) {
			history.live.forEach((bytes, step) => {
				if (bytes > most) [peak, most] = [step, bytes];
			});
		}
		this.go(peak);
	}

	/**
	 * The first of some steps after `from`; failing that, the first of all.
	 * @param {(recording: Recording) => number[]} stepsOf
	 * @param {number} from
	 */
	#next(stepsOf, from) {
		const lists = this.recordings.map(stepsOf);
		const after = (/** @type {number} */ start) =>
			Math.min(...lists.flatMap((list) => list.find((at) => at > start) ?? []));

		return [after(from), after(-1), this.step].find(Number.isFinite) ?? 0;
	}

	/** The first failure; or, from a failure, the next. */
	toFailure() {
		const atOne = this.recordings.some(({ failures }) => failures.includes(this.step));

		this.go(this.#next((recording) => recording.failures, atOne ? this.step : -1));
	}

	/** @param {boolean} byEvent to its start, not its end */
	toCollection(byEvent) {
		const step = this.#next((recording) => recording.collections, this.step);

		this.go(step, byEvent ? 1 : 0);
	}
}
