// Reads a compiled file's source map, and adjusts the map after text is inserted into the file.
"use strict";
const { readFileSync } = require("node:fs");
const { SourceMap } = require("node:module");
const { fileURLToPath, pathToFileURL } = require("node:url");

/** @typedef {{offset: number, line: number, column: number, text: string}} Insertion */

const COMMENT = /\/\/# sourceMappingURL=(\S+)\s*$/;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const MORE = 32;

/** Reads the first number of a segment, which is its column. @param {string} segment */
function splitColumn(segment) {
  let value = 0;
  let used = 0;
  for (let digit = MORE; digit & MORE && used < segment.length; used++) {
    digit = DIGITS.indexOf(segment[used]);
    value += (digit % MORE) * MORE ** used;
  }
  return { step: value % 2 ? -(value >> 1) : value >> 1, rest: segment.slice(used) };
}

/** @param {number} step */
function encode(step) {
  let text = "";
  let value = step < 0 ? 1 - 2 * step : 2 * step;
  for (; value >= MORE; value = Math.floor(value / MORE)) text += DIGITS[MORE + (value % MORE)];
  return text + DIGITS[value];
}

class SourceMapping {
  /** @param {string} source @param {string} file */
  constructor(source, file) {
    this.file = file;
    const link = COMMENT.exec(source)?.[1];
    if (!link) return;
    try {
      const inline = link.startsWith("data:");
      const base = new URL(inline ? "" : link, pathToFileURL(file));
      const payload = JSON.parse(String(inline ? Buffer.from(link.slice(link.indexOf(",") + 1), "base64") : readFileSync(base)));
      const folder = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, "/") : "";
      this.payload = { ...payload, sourceRoot: "", sources: payload.sources.map((/** @type {string} */ name) => new URL(folder + name, base).href) };
      this.map = new SourceMap(this.payload);
    } catch {
      this.payload = undefined; // the file counts as its own source
    }
  }

  /** Maps a position to its original file and line. @param {{line: number, column: number}} position */
  origin({ line, column }) {
    if (!this.map) return { file: this.file, line };
    const entry = this.map.findEntry(line - 1, column);
    if (!("originalSource" in entry) || entry.generatedLine !== line - 1 || !entry.originalSource?.startsWith("file:")) return undefined;
    return { file: fileURLToPath(entry.originalSource), line: entry.originalLine + 1 };
  }

  /** Gives the changed source with a map that fits it. @param {string} changed @param {Insertion[]} insertions in order */
  shifted(changed, insertions) {
    if (!this.payload) return changed;
    let next = 0;
    const lines = this.payload.mappings.split(";").map((/** @type {string} */ segments, /** @type {number} */ index) => {
      while (insertions[next]?.line <= index) next++;
      let column = 0;
      const moved = segments.split(",").filter(Boolean).map((segment) => {
        let { step, rest } = splitColumn(segment);
        column += step;
        for (; insertions[next]?.line === index + 1 && insertions[next].column < column; next++) step += insertions[next].text.length;
        return encode(step) + rest;
      });
      return moved.join(",");
    });
    const map = Buffer.from(JSON.stringify({ ...this.payload, mappings: lines.join(";") })).toString("base64");
    return changed.replace(COMMENT, `//# sourceMappingURL=data:application/json;base64,${map}\n`);
  }
}

module.exports = { SourceMapping };
