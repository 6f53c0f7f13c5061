// Puts a probe at the start of each function of a file as the file is loaded. Line numbers stay the same. Where possible
// the probe becomes part of the first statement, so that a debugger stops in the same places as without it.
"use strict";
const path = require("node:path");
const { SourceMapping } = require("./sourcemap.cjs");

const root = (process.env.FLIGHTDECK_HOPS_ROOT ?? "") + path.sep;
const PROBE = "globalThis.__flightdeck?.(";
// A larger file is taken to be a bundle that includes its libraries, and gets no probes.
const MAX_SOURCE = 1 << 20;

/** @typedef {any} Syntax a node of ESTree */
/** @typedef {import("./sourcemap.cjs").Insertion} Insertion */

/** @param {string} file */
function isOwn(file) {
  return file.startsWith(root) && !file.startsWith(__dirname) && !/(^|[\\/])(node_modules|\.yarn)[\\/]/.test(file.slice(root.length));
}

/** @type {{parse(source: string, options: object): Syntax} | undefined} */
let acorn;

/** Parses with the copy of acorn that Node carries for its own use. @param {string} source */
function parse(source) {
  if (!acorn) {
    const exported = {};
    const noDeprecation = Reflect.get(process, "noDeprecation");
    Reflect.set(process, "noDeprecation", true);
    const text = Reflect.get(process, "binding")("natives")["internal/deps/acorn/acorn/dist/acorn"];
    Reflect.set(process, "noDeprecation", noDeprecation);
    require("node:vm").compileFunction(text, ["exports", "module"], { filename: path.join(__dirname, "acorn") })(exported, {});
    acorn = /** @type {NonNullable<typeof acorn>} */ (exported);
  }
  const options = { ecmaVersion: "latest", locations: true, allowHashBang: true, preserveParens: true };
  try {
    return acorn.parse(source, { ...options, allowReturnOutsideFunction: true });
  } catch {
    return acorn.parse(source, { ...options, sourceType: "module" });
  }
}

/** @param {Syntax} node @returns {string} */
const spell = (node) => (node?.type === "MemberExpression" ? spell(node.property) : String(node?.name ?? node?.value ?? ""));

/** @param {Syntax} node @param {Syntax} parent @param {string} owner the class around it */
function nameOf(node, parent, owner) {
  if (node.id) return node.id.name;
  if (parent.type === "MethodDefinition" || parent.type === "PropertyDefinition") return (owner ? `${owner}.` : "") + spell(parent.key);
  if (parent.type === "CallExpression" && parent.callee !== node) {
    const route = parent.arguments[0].type === "Literal" ? ` ${parent.arguments[0].raw}` : "";
    return `${spell(parent.callee)}(${route.trim()}) callback`;
  }
  return spell(parent.id ?? parent.key ?? parent.left) || "(anonymous)";
}

/** The expression that a statement evaluates first, and only once. @param {Syntax} statement @returns {Syntax} */
function opening(statement) {
  switch (statement?.type) {
    case "ExpressionStatement":
      return statement.expression;
    case "ReturnStatement":
    case "ThrowStatement":
      return statement.argument;
    case "IfStatement":
      return statement.test;
    case "SwitchStatement":
      return statement.discriminant;
    case "ForOfStatement":
    case "ForInStatement":
      return statement.right;
    case "ForStatement":
      return opening(statement.init);
    case "TryStatement":
      return opening(statement.block.body[0]);
    case "VariableDeclaration": {
      const value = statement.declarations[0].init;
      // These functions take their name from their variable, and would lose it if they were wrapped.
      return /Function|Class|Parenthesized/.test(value?.type) ? undefined : value;
    }
  }
  return undefined;
}

/** @param {Syntax} body @param {string} probe @returns {Insertion[]} */
function place(body, probe) {
  /** @param {Syntax} node @param {"start" | "end"} side @param {string} text */
  const at = (node, side, text) => ({ offset: node[side], line: node.loc[side].line, column: node.loc[side].column, text });
  if (body.type !== "BlockStatement") return [at(body, "start", `{return ${probe}||(`), at(body, "end", ")}")];
  const first = body.body.find((/** @type {Syntax} */ s) => !s.directive && s.type !== "FunctionDeclaration");
  const expression = opening(first);
  if (expression) return [at(expression, "start", ` ${probe}||(`), at(expression, "end", ")")];
  if (first) return [at(first, "start", `;${probe};`)];
  return [{ offset: body.end - 1, line: body.loc.end.line, column: body.loc.end.column - 1, text: `;${probe};` }];
}

/** Gives the source with probes, or as it is if it cannot be parsed. @param {string} source @param {string} file */
function instrument(source, file) {
  if (source.length > MAX_SOURCE || source.includes(PROBE)) return source;
  try {
    const mapping = new SourceMapping(source, file);
    /** @type {Insertion[]} */
    const insertions = [];
    /** @param {Syntax} node @param {Syntax} parent @param {string} owner @param {string} around */
    const visit = (node, parent, owner, around) => {
      /** @type {Insertion[]} */
      let own = [];
      if (/^Class(Declaration|Expression)$/.test(node.type)) owner = nameOf(node, parent, "");
      const origin = /Function(Declaration|Expression)$/.test(node.type) && mapping.origin(node.loc.start);
      if (origin && isOwn(origin.file)) {
        const site = JSON.stringify(`${nameOf(node, parent, owner).replace(/\s/g, " ")}\t${origin.file.slice(root.length)}\t${origin.line}`);
        own = place(node.body, `${PROBE}${site}${around && `,${around}`})`);
        around = site;
      }
      insertions.push(...own.slice(0, 1));
      for (const child of Object.values(node).flat()) {
        if (typeof child?.type === "string") visit(child, node, owner, around);
      }
      insertions.push(...own.slice(1));
    };
    visit(parse(source), {}, "", "");
    insertions.sort((a, b) => a.offset - b.offset);
    let changed = "";
    let copied = 0;
    for (const { offset, text } of insertions) {
      changed += source.slice(copied, offset) + text;
      copied = offset;
    }
    return insertions.length > 0 ? mapping.shifted(changed + source.slice(copied), insertions) : source;
  } catch {
    return source;
  }
}

module.exports = { instrument, isOwn };
