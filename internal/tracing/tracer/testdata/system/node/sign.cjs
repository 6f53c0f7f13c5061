"use strict";

const even = () => "node ";

function odd() {
  return "NODE ";
}

/** @param {number} id */
function sign(id) {
  const rest = id % 2;
  let name = "";
  if (rest === 0) {
    name = even();
  } else {
    name = odd();
  }
  return name;
}

module.exports = { sign };
