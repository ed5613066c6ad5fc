/** @file The elements of a dimension, fetched whole and kept until the dimension changes. */

import { numbers, read } from './wire.js';

/** @import { Dimension } from './catalog.js' */

/**
 * An element. Parents and children that are hidden from the user are left out.
 * @typedef {object} Member
 * @property {number} id
 * @property {string} name
 * @property {string} folded The name in lower case.
 * @property {number} position
 * @property {number} level
 * @property {'numeric' | 'text' | 'consolidated'} type
 * @property {boolean} textual Whether it is text or has text below it, so that its cells hold text.
 * @property {Member[]} parents
 * @property {Member[]} children
 * @property {number[]} weights One for each child.
 */

export class Hierarchy {
  /** @type {Map<number, Member>} */
  byId = new Map();
  /** @type {Map<string, Member> | undefined} */
  #byName;

  /** @param {string[][]} rows */
  constructor(rows) {
    /** @type {Member[]} */
    this.members = rows.map(([id, name, position, level, , , type]) => ({
      id: Number(id),
      name,
      folded: name.toLowerCase(),
      position: Number(position),
      level: Number(level),
      type: type === '4' ? 'consolidated' : type === '2' ? 'text' : 'numeric',
      textual: false,
      parents: [],
      children: [],
      weights: [],
    }));
    for (const member of this.members) this.byId.set(member.id, member);
    this.members.forEach((member, at) => this.#adopt(member, numbers(rows[at][10]), numbers(rows[at][11])));
    this.roots = this.members.filter((member) => member.parents.length === 0);

    const textual = new Set(this.members.filter((member) => member.type === 'text'));
    for (const member of textual) {
      member.textual = true;
      member.parents.forEach((parent) => textual.add(parent));
    }
  }

  /**
   * @param {Member} parent
   * @param {number[]} ids
   * @param {number[]} weights
   */
  #adopt(parent, ids, weights) {
    ids.forEach((id, at) => {
      const child = this.byId.get(id);
      if (!child) return;
      parent.children.push(child);
      parent.weights.push(weights[at]);
      child.parents.push(parent);
    });
  }

  /** @param {string} name */
  named(name) {
    this.#byName ??= new Map(this.members.map((member) => [member.folded, member]));
    return this.#byName.get(name.toLowerCase());
  }

  /**
   * The elements whose names contain a text, with an exact match first.
   * @param {string} text
   */
  search(text) {
    const wanted = text.toLowerCase();
    const found = this.members.filter((member) => member.folded.includes(wanted));
    const exact = found.findIndex((member) => member.folded === wanted);
    if (exact > 0) found.unshift(...found.splice(exact, 1));
    return found;
  }
}

/**
 * The way up through first parents, nearest first.
 * @param {Member} member
 */
export function ancestors(member) {
  const found = [];
  for (let parent = member.parents[0]; parent; parent = parent.parents[0]) found.push(parent);
  return found;
}

/** @type {Map<string, {token: string, hierarchy: Hierarchy}>} */
let kept = new Map();

/** @param {Dimension} dimension */
export async function hierarchyOf({ database, id, token }) {
  const [cache, key] = [kept, `${database}/${id}`];
  let entry = cache.get(key);
  if (entry?.token !== token) {
    entry = { token, hierarchy: new Hierarchy(await read('/dimension/elements', { database, dimension: id })) };
    cache.set(key, entry);
  }
  return entry.hierarchy;
}

export function forgetHierarchies() {
  kept = new Map();
}
