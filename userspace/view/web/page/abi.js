// SPDX-License-Identifier: GPL-2.0
/** @file The constants of uapi/alloclab.h. The build makes enums.js. */
import { ExtentKind } from "page/enums.js";

export * from "page/enums.js";

/** No block, and nil. */
export const NONE = -1;

/** @param {Extent} extent */
export const isLive = ({ kind }) => kind === ExtentKind.LIVE;
