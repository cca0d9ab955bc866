// SPDX-License-Identifier: GPL-2.0
/** @file Arithmetic that Math lacks. */

/** `least` wins if the bounds cross. @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
/** @param {number} number */
export const pow2Up = (number) => 2 ** Math.ceil(Math.log2(Math.max(number, 1)));
