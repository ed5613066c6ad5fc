/** @file The databases, and the cubes and dimensions in them. */

import { Code, hasCode, numbers, parseRows, post, read } from './wire.js';

/** @typedef {{id: number, name: string, normal: boolean, loaded: boolean}} Database */
/**
 * @typedef {object} Dimension
 * @property {number} database
 * @property {number} id
 * @property {string} name
 * @property {boolean} normal
 * @property {number} size
 * @property {number} levels
 * @property {{dimension: number, cube: number} | undefined} attributes
 * @property {string} token
 */
/**
 * @typedef {object} Cube
 * @property {number} database
 * @property {number} id
 * @property {string} name
 * @property {boolean} normal
 * @property {number[]} dimensions
 * @property {number} size
 * @property {number} filled
 * @property {string} token
 */
/** @typedef {Database & {cubes: Cube[], dimensions: Dimension[]}} Contents */

const EVERY_TYPE = { show_system: 1, show_attribute: 1, show_info: 1, show_user_info: 1 };
const NORMAL = '0';

/**
 * Those that hold users' models come first.
 * @returns {Promise<Database[]>}
 */
export async function listDatabases() {
  const rows = await read('/server/databases', EVERY_TYPE);
  return rows
    .map(([id, name, , , status, type]) => ({ id: Number(id), name, normal: type === NORMAL, loaded: status !== '0' }))
    .sort((one, other) => Number(other.normal) - Number(one.normal));
}

/**
 * A list that the user's roles do not allow is empty.
 * @param {Database} database
 * @returns {Promise<Contents>}
 */
export async function contentsOf(database) {
  /** @param {string} path */
  const list = (path) =>
    read(path, { database: database.id, ...EVERY_TYPE }).catch((error) =>
      hasCode(error, Code.notAuthorized) ? [] : Promise.reject(error),
    );
  const [cubes, dimensions] = await Promise.all([list('/database/cubes'), list('/database/dimensions')]);
  return {
    ...database,
    cubes: cubes.map(([id, name, , ids, size, filled, , type, token]) => ({
      database: database.id,
      id: Number(id),
      name,
      normal: type === NORMAL,
      dimensions: numbers(ids),
      size: Number(size),
      filled: Number(filled),
      token,
    })),
    dimensions: dimensions.map(([id, name, size, level, , , type, partner, cube, , token]) => ({
      database: database.id,
      id: Number(id),
      name,
      normal: type === NORMAL,
      size: Number(size),
      levels: size === '0' ? 0 : Number(level) + 1,
      attributes: partner && cube && type !== '2' ? { dimension: Number(partner), cube: Number(cube) } : undefined,
      token,
    })),
  };
}

/**
 * @template {{name: string}} Named
 * @param {Named[]} list
 * @param {string} noun
 * @param {string | null} name
 */
export function named(list, noun, name) {
  const found = list.find((item) => item.name.toLowerCase() === name?.toLowerCase());
  if (found) return found;
  throw new Error(`There is no ${noun} named “${name ?? ''}”, or you may not see it.`);
}

/** `version` changes with any structure or cell, and `rights` with the user's. Asking keeps the session alive. */
export async function serverState() {
  const [[admin, rights, ...tokens]] = parseRows(await (await post('/browser/state')).text());
  return { admin: admin === '1', rights, version: tokens.join() };
}
