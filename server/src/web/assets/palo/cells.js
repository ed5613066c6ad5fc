/** @file Reading, previewing and writing cells. */

import { post, read } from './wire.js';

/** @import { Cube } from './catalog.js' */
/** @import { Member } from './hierarchy.js' */

/** @typedef {Member[]} Path One element of each dimension of a cube. */
/**
 * @typedef {object} Cell
 * @property {number | string} [value] Absent if the cell is empty or in error.
 * @property {{short: string, long: string}} [error]
 * @property {string} [rule] The id of the rule that applies.
 */
/** @typedef {{value: number | string, splash: number, add?: number}} Write */
/**
 * @typedef {{kind: 'nothing' | 'empty'}
 *   | {kind: 'add' | 'set', value: number}
 *   | {kind: 'scale', sum: number, goal: number}
 *   | {kind: 'evenly', weight: number, goal: number}} Spread
 * @typedef {{path: number[], old: number | null, new: number | null}} Difference
 * @typedef {{spread: Spread | null, changed: number, cells: Difference[]}} Preview
 */

const CELLS_PER_CALL = 10_000;

/** @type {Record<string, Cell['error']>} */
const ERRORS = {
  1006: { short: 'Bad path', long: 'The cell, or one that its rule reads, does not exist.' },
  1009: { short: 'No access', long: 'You have no right to read this cell.' },
  4004: { short: 'No element', long: 'An element is unknown, or hidden from you.' },
  5014: { short: 'Locked', long: 'Another user has locked this cube.' },
  8003: { short: 'Circular', long: 'The rules that give this cell its value lead back to themselves.' },
};

/** @param {Path} path */
export function keyOf(path) {
  return path.map((member) => member.id).join();
}

/** @param {Path} path */
export function kindOf(path) {
  if (path.some((member) => member.textual)) return 'text';
  return path.some((member) => member.type === 'consolidated') ? 'total' : 'base';
}

/**
 * With its token, a call fails instead of meeting other elements that have since taken these ids.
 * @param {Cube} cube
 */
function token(cube) {
  return { 'X-PALO-CB': cube.token };
}

/**
 * @param {Cube} cube
 * @param {Path[]} paths
 */
export async function readCells(cube, paths) {
  /** @type {Cell[]} */
  const cells = [];
  for (let at = 0; at < paths.length; at += CELLS_PER_CALL) {
    const batch = paths
      .slice(at, at + CELLS_PER_CALL)
      .map(keyOf)
      .join(':');
    const params = { database: cube.database, cube: cube.id, paths: batch, show_rule: 1 };
    cells.push(...(await read('/cell/values', params, token(cube))).map(parseCell));
  }
  return cells;
}

/**
 * @param {string[]} row
 * @returns {Cell}
 */
function parseCell([type, state, text, ruleId]) {
  const rule = ruleId || undefined;
  if (type === '99') return { rule, error: ERRORS[state] ?? { short: 'Error', long: `The server reports: ${text}.` } };
  return state === '1' ? { rule, value: type === '1' ? Number(text) : text } : { rule };
}

/**
 * @param {Cube} cube
 * @param {string} rule
 */
export async function readRule(cube, rule) {
  const [[, definition, , comment]] = await read('/rule/info', { database: cube.database, cube: cube.id, rule });
  return { definition, comment };
}

/**
 * @param {string} call
 * @param {Cube} cube
 * @param {Path} path
 * @param {Write} write
 */
function postWrite(call, cube, path, write) {
  return post(call, { database: cube.database, cube: cube.id, path: keyOf(path), ...write }, token(cube));
}

/** @type {(cube: Cube, path: Path, write: Write) => Promise<unknown>} */
export const writeCell = (cube, path, write) => postWrite('/cell/replace', cube, path, write);

/** @type {(cube: Cube, path: Path, write: Write) => Promise<Preview>} */
export const previewWrite = async (cube, path, write) =>
  (await postWrite('/browser/preview', cube, path, write)).json();
