// Records which of the service's own functions ran for a request. A function reports only that it has been entered, and
// its caller is read from the stack, so that no variable or block has to be added to the function.
"use strict";
const fs = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { instrument, isOwn } = require("./instrument.cjs");
const { serving } = require("./span.cjs");

const MAX_NODES = 2000;
const MAX_CALLS = 100_000;
// Reading the stack is slow, so after this many calls of one function the rest are counted under its last caller.
const PLACED_CALLS = 100;
const MAX_FRAMES = 100;

/**
 * The site of each function that has been entered, keyed by the position at which V8 says that the function starts.
 * @type {Map<string, string>}
 */
const sites = new Map();

/** @typedef {{start: string, awaits: boolean}} Frame */

class Call {
  count = 0;
  /** @type {Map<string, Call>} */
  callees = new Map();
}

class Tree {
  root = new Call();
  /** @type {Map<string, {first: Call, last: Call, calls: number}>} */
  seen = new Map();
  nodes = 0;
  calls = 0;
  cut = false;

  /** @param {string} site @param {string | undefined} around the function in whose text this one is written */
  enter(site, around) {
    const seen = this.seen.get(site);
    if (seen && seen.calls++ >= PLACED_CALLS) {
      seen.last.count++;
      return;
    }
    const [own, ...callers] = stack();
    sites.set(own.start, site);
    // A callback belongs to the function that it is written in, unless another of the service's functions called it.
    const called = callers.some((frame) => !frame.awaits && sites.has(frame.start));
    const caller = (called ? undefined : this.seen.get(around ?? "")?.last) ?? this.innermost(callers);
    let call = caller.callees.get(site);
    if (!call) {
      if (++this.nodes > MAX_NODES) {
        this.cut = true;
        return;
      }
      caller.callees.set(site, (call = new Call()));
    }
    call.count++;
    if (seen) seen.last = call;
    else this.seen.set(site, { first: call, last: call, calls: 1 });
  }

  /** @param {Frame[]} frames */
  innermost(frames) {
    /** @type {Call | undefined} */
    let call;
    for (const frame of frames.reverse()) {
      const site = sites.get(frame.start) ?? "";
      call = call?.callees.get(site) ?? this.seen.get(site)?.first ?? call;
    }
    return call ?? this.root;
  }

  toString() {
    /** @param {Call} caller @param {number} depth @returns {string} */
    const lines = (caller, depth) => [...caller.callees].map(([site, call]) => `${depth}\t${call.count}\t${site}\n${lines(call, depth + 1)}`).join("");
    return lines(this.root, 0) + (this.cut ? "cut\n" : "");
  }
}

/** @param {Error} _ @param {NodeJS.CallSite[]} frames */
const starts = (_, frames) =>
  frames.map((frame) => ({ start: `${frame.getFileName()}:${frame.getEnclosingLineNumber()}:${frame.getEnclosingColumnNumber()}`, awaits: frame.isAsync() }));

/** Gives the functions on the stack, and those that await them, innermost first. @returns {Frame[]} */
function stack() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = starts;
    Error.stackTraceLimit = MAX_FRAMES;
    const holder = { stack: /** @type {Frame[]} */ ([]) };
    Error.captureStackTrace(holder, entered);
    return holder.stack;
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** @param {string} site @param {string} [around] */
function entered(site, around) {
  const span = serving.getStore();
  if (!span || span.ended) return;
  const tree = /** @type {Tree} */ (span.calls ??= new Tree());
  try {
    if (++tree.calls > MAX_CALLS) tree.cut = true;
    else tree.enter(site, around);
  } catch {
    tree.cut = true; // Error is frozen, or the stack is full
  }
}

/** @param {string} url @param {any} loaded what a load hook gives */
function instrumentModule(url, loaded) {
  if (loaded.format !== "module" || !loaded.source || !url.startsWith("file:") || !isOwn(fileURLToPath(url))) return loaded;
  const source = typeof loaded.source === "string" ? loaded.source : new TextDecoder().decode(loaded.source);
  return { ...loaded, source: instrument(source, fileURLToPath(url)) };
}

/** Whether the service uses ES modules. Before Node 22.15 a hook for them costs a thread, so it is added only if needed. */
function usesModules() {
  const main = process.argv[1] ?? "";
  if (/\.m[jt]s$/.test(main)) return true;
  return [path.dirname(main), process.cwd()].some((start) => {
    for (let folder = start; folder !== path.dirname(folder); folder = path.dirname(folder)) {
      const manifest = path.join(folder, "package.json");
      if (fs.existsSync(manifest)) return /"type"\s*:\s*"module"/.test(fs.readFileSync(manifest, "utf8"));
    }
    return false;
  });
}

function install() {
  Object.defineProperty(globalThis, "__flightdeck", { value: entered });
  /** @type {any} */
  const loader = Module;
  const compile = loader.prototype._compile;
  loader.prototype._compile = function (/** @type {string} */ source, /** @type {string} */ file, /** @type {unknown[]} */ ...rest) {
    return compile.call(this, isOwn(file) ? instrument(source, file) : source, file, ...rest);
  };
  if (!usesModules()) return;
  if (loader.registerHooks) {
    loader.registerHooks({ load: (/** @type {string} */ url, /** @type {object} */ context, /** @type {Function} */ next) => instrumentModule(url, next(url, context)) });
  } else {
    loader.register?.(pathToFileURL(path.join(__dirname, "loader.mjs")));
  }
}

module.exports = { install, instrumentModule };
