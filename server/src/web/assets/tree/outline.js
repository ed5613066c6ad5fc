/** @file A hierarchy as the lines that are in sight when some of its totals are open. */

/** @import { Member } from '../palo/hierarchy.js' */

/**
 * An element with several parents has a line under each.
 * @typedef {{member: Member, depth: number, weight: number, open: boolean}} Line
 */
/**
 * Totals above `depth` are open and the others shut, but for the exceptions, which are kept by name.
 * @typedef {{depth: number, exceptions: Map<string, boolean>}} Opening
 */

/** Shared children can multiply the lines without bound. */
const MOST_LINES = 2_000_000;

/**
 * @param {number} depth
 * @returns {Opening}
 */
export function openTo(depth) {
  return { depth, exceptions: new Map() };
}

/**
 * @param {Member[]} tops
 * @param {Opening} opening
 */
export function outline(tops, { depth, exceptions }) {
  /** @type {Line[]} */
  const lines = [];
  const waiting = tops.map((member) => ({ member, depth: 0, weight: 1, open: false })).reverse();
  for (let line; (line = waiting.pop());) {
    const { name, children, weights } = line.member;
    line.open = children.length > 0 && (exceptions.get(name) ?? line.depth < depth);
    if (lines.push(line) > MOST_LINES) throw new Error('That opens more than two million lines. Open fewer totals.');
    for (let at = line.open ? children.length : 0; at-- > 0;) {
      waiting.push({ member: children[at], depth: line.depth + 1, weight: weights[at], open: false });
    }
  }
  return lines;
}

/**
 * The place of the line that another stands under, or its own if it is at the top.
 * @param {Line[]} lines
 * @param {number} place
 */
export function placeOfParent(lines, place) {
  let above = place;
  while (above >= 0 && lines[above].depth >= lines[place].depth) above -= 1;
  return above < 0 ? place : above;
}
