// SPDX-License-Identifier: GPL-2.0
/** @file Seeded random scripts, with enough blocks that the recorder cannot just walk the heap. */

/** @param {number} seed */
function seededRandom(seed) {
	return (/** @type {number} */ limit) => (seed = (seed * 48271) % 0x7fffffff) % limit;
}

/** @param {number} length */
export function blockScript(length) {
	const random = seededRandom(1);
	const live = new Set();

	return Array.from({ length }, () => {
		const name = `b${random(400)}`;
		const size = 1 + random(random(12) ? 100 : 3000);

		if (!live.has(name)) return live.add(name) && `alloc ${name} ${size}`;
		return random(3) ? live.delete(name) && `free ${name}` : `realloc ${name} ${size}`;
	}).map(String);
}

/**
 * @param {number} length
 * @param {number} roots
 */
export function objectScript(length, roots) {
	const random = seededRandom(2);

	return Array.from({ length }, (_, line) => {
		const [p, q, choice] = [`r${random(roots)}`, `r${random(roots)}`, random(100)];

		if (line < roots || choice < 45)
			return `new ${line < roots ? `r${line}` : p} refs=2 bytes=${random(40)}`;
		if (choice < 80) return `set ${p}.${random(2)} ${random(2) ? q : "nil"}`;
		return choice < 94 ? `let ${p} ${q}` : choice < 99 ? "step 20" : "collect";
	});
}
