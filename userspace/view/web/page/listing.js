// SPDX-License-Identifier: GPL-2.0
/** @file The input's lines, with the current one marked. Of a long input, only those near it. */
import { byId, html, quiet, reveal } from "page/dom.js";

const ALL_UP_TO = 1000;
const AROUND = 40;

export class Listing {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		this.run = timeline.run;
		this.timeline = timeline;
		this.element = byId("listing", HTMLElement);
		const digits = String(this.run.numbers.at(-1) ?? 0).length;

		this.element.style.setProperty("--digits", String(digits));
		/** The lines that are in the element. */
		this.first = this.end = 0;
	}

	/** @param {number} line */
	#drawLine(line) {
		const text = this.run.text(line);
		const comment = text.includes("#") ? text.indexOf("#") : text.length;
		const code = text.slice(0, comment).replace(/\s+$/, " ");
		const number = html("span", "number", String(this.run.numbers[line]));
		const words = html("span", "", code, quiet(text.slice(comment)));
		const row = html("div", "", number, words);

		// A comment leads to the step that it introduces.
		row.onclick = () =>
			this.timeline.go(this.run.lineOf.findLastIndex((each) => each < line) + 1);
		return row;
	}

	draw() {
		const line = this.run.lineOf[this.timeline.step];
		const count = this.run.numbers.length;
		const reach = count <= ALL_UP_TO ? count + 1 : AROUND;
		const [first, end] = [Math.max(line - reach, 0), Math.min(line + reach, count)];
		const drift = Math.max(Math.abs(first - this.first), Math.abs(end - this.end));

		if (drift > AROUND / 4 || !this.end) {
			[this.first, this.end] = [first, end];
			this.element.replaceChildren();
			for (let each = first; each < end; each++)
				this.element.append(this.#drawLine(each));
		}
		this.element.querySelector(".now")?.classList.remove("now");
		this.element.children[line - this.first]?.classList.add("now");
	}

	reveal() {
		reveal(this.element, this.element.querySelector(".now"));
	}
}
