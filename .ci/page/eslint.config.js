import js from "@eslint/js";

// The scripts share one scope, so they are linted as one text. tsc finds undefined names.
export default [js.configs.recommended, { rules: { "no-undef": "off" } }];
