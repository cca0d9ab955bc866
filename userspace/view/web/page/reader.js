// SPDX-License-Identifier: GPL-2.0
/** @file Reading what web/buffer.h wrote. */

const decoder = new TextDecoder();

export class Reader {
	/** @param {Uint8Array} bytes */
	constructor(bytes, at = 0) {
		this.bytes = bytes;
		this.at = at;
	}

	get done() {
		return this.at >= this.bytes.length;
	}

	/** Multiplies where C shifts, since JavaScript shifts only 32 bits. */
	number() {
		let byte = this.bytes[this.at++];
		let number = byte & 0x7f;

		for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
			byte = this.bytes[this.at++];
			number += (byte & 0x7f) * scale;
		}
		return number;
	}

	signed() {
		const number = this.number();

		return number % 2 ? -(number + 1) / 2 : number / 2;
	}

	/** Passes over counted bytes, and returns where they start. */
	skip() {
		const length = this.number();

		this.at += length;
		return this.at - length;
	}

	/** A reader of the counted bytes that come next. */
	part() {
		const start = this.skip();

		return new Reader(this.bytes.subarray(start, this.at));
	}

	string() {
		return decoder.decode(this.part().bytes);
	}

	/**
	 * Reads items to the end.
	 * @template T
	 * @param {() => T} read
	 */
	rest(read) {
		const items = [];

		while (!this.done) items.push(read());
		return items;
	}
}

/** @param {Element} element */
async function unpack(element) {
	const text = atob(element.textContent ?? "");
	const packed = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
	const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));

	return new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/** A reader for each of the page's sections, in order. */
export function loadSections() {
	return Promise.all([...document.querySelectorAll("script.section")].map(unpack));
}
