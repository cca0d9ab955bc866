// SPDX-License-Identifier: GPL-2.0
/** @file What all recordings share: the input's name, its lines, and which of them are steps. */
import { Reader } from "page/reader.js";

export class Run {
	/**
	 * @param {Reader} about
	 * @param {Reader} listing
	 */
	constructor(about, listing) {
		this.name = about.string();
		this.isScript = about.number() === 1;
		this.steps = about.number();
		this.rootNames = Array.from({ length: about.number() }, () => about.string());

		this.listing = listing.bytes;
		/** @type {number[]} Where each line's text is; few are ever decoded. */
		this.places = [];
		/** @type {number[]} */
		this.numbers = [];
		/** Each step's line, as an index into those two. */
		this.lineOf = new Int32Array(this.steps + 1).fill(-1);
		for (let number = 0, step = 0; !listing.done; listing.skip()) {
			number += listing.signed();
			if (listing.number()) this.lineOf[++step] = this.numbers.length;
			this.numbers.push(number);
			this.places.push(listing.at);
		}
	}

	/** @param {number} line */
	text(line) {
		return line < 0 ? "" : new Reader(this.listing, this.places[line]).string();
	}

	/** @param {number} step */
	request(step) {
		return this.text(this.lineOf[step]).split("#")[0].trim();
	}

	/**
	 * What a script called the block that a step made. A trace's names mean nothing to a reader.
	 * @param {number} step
	 */
	nameMadeAt(step) {
		return (this.isScript && this.request(step).split(/[\s=]+/)[1]) || "";
	}

	/** @param {number} root */
	rootName(root) {
		return this.rootNames[root] ?? `root ${root}`;
	}
}
