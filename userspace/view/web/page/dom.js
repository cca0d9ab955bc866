// SPDX-License-Identifier: GPL-2.0
/** @file Making elements. Strings only ever become text nodes, so a user's names stay text. */

/** @typedef {(Node | string)[]} Children */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Children} children
 */
export function html(tag, classes, ...children) {
	const element = document.createElement(tag);

	if (classes) element.className = classes;
	element.append(...children);
	return element;
}

/** Text in a muted colour. @param {string} text */
export const quiet = (text) => html("span", "quiet", text);

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Children} children
 */
export function svg(tag, attributes, ...children) {
	const element = document.createElementNS(SVG_NAMESPACE, tag);

	for (const [name, value] of Object.entries(attributes))
		element.setAttribute(name, String(value));
	element.append(...children);
	return element;
}

/** A line or a curve; `d` is its outline. @type {(classes: string, d: string) => SVGElement} */
export const path = (classes, d) => svg("path", { class: classes, d });

/**
 * An element of index.html.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 */
export function byId(id, type) {
	const element = document.getElementById(id);

	if (!(element instanceof type)) throw new Error(`the page has no ${id}`);
	return element;
}

/** A variable of colours.css, as the theme now has it. @param {string} name */
export function themed(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** The size of type in pixels. Drawings are measured in it, and so grow with a projector. */
export function rem() {
	return parseFloat(getComputedStyle(document.documentElement).fontSize);
}

/**
 * Clears a canvas, and fits its pixels to the screen's, to be drawn on in the page's units.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function prepare(canvas, width, height) {
	const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const across = Math.round(width * devicePixelRatio);
	const down = Math.round(height * devicePixelRatio);

	if (canvas.width !== across || canvas.height !== down)
		[canvas.width, canvas.height] = [across, down];
	Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
	ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
	ctx.clearRect(0, 0, width, height);
	return ctx;
}

/**
 * Scrolls a box, and never the page, until an element in it can be seen.
 * @param {Element} box
 * @param {Element | null | undefined} element
 */
export function reveal(box, element) {
	if (!element) return;
	const [outside, inside] = [box.getBoundingClientRect(), element.getBoundingClientRect()];

	if (inside.top < outside.top || inside.bottom > outside.bottom)
		box.scrollTop += (inside.top + inside.bottom - outside.top - outside.bottom) / 2;
}

/**
 * A drawing whose unit is the rem, or `scale` of them.
 * @param {number} width
 * @param {number} height
 * @param {Children} children
 */
export function drawing(width, height, children, scale = 1) {
	const size = { width: `${width * scale}rem`, height: `${height * scale}rem` };

	return svg("svg", { ...size, viewBox: `0 0 ${width} ${height}` }, ...children);
}
