// SPDX-License-Identifier: GPL-2.0
/** @file ESLint's rules. It runs from the top of the checkout, so paths start there. */
import js from "@eslint/js";
import globals from "globals";

export default [
	js.configs.recommended,
	{
		languageOptions: { globals: globals.browser },
		rules: {
			eqeqeq: "error",
			"no-eval": "error",
			"no-var": "error",
			"prefer-const": ["error", { destructuring: "all" }],
			// The page shows names from the user's files, and must never parse text as markup.
			"no-restricted-properties": [
				"error",
				...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map(
					(property) => ({ property }),
				),
			],
		},
	},
	{ files: ["tests/**"], languageOptions: { globals: globals.node } },
];
