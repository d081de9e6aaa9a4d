// Takes the name of a feature and a size, and prints the same checksum as main.hako.
"use strict";

/** @type {Record<string, (n: number) => number | string>} */
const features = {
  ...require("./language.js"),
  ...require("./text.js"),
  ...require("./collections.js"),
  ...require("./library.js"),
  ...require("./values.js"),
  ...require("./streams.js"),
};
console.log(String(features[process.argv[2]](Number(process.argv[3]))));
