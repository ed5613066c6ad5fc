/** @file The cells that the grid has seen. Outdated ones stay on show until they have been read again. */

import { keyOf, readCells } from '../palo/cells.js';
import { Code, hasCode } from '../palo/wire.js';
import { latest } from '../ui/latest.js';
import { reportError } from '../ui/notices.js';

/** @import { Cube } from '../palo/catalog.js' */
/** @import { Cell, Path } from '../palo/cells.js' */

const MOST_KEPT = 100_000;

export class CellCache {
  /** @type {Map<string, {cell: Cell, age: number}>} */
  #cells = new Map();
  #age = 0;
  /** @type {{cube: Cube, paths: Path[]} | undefined} */
  #wanted;
  #fetch = latest(() => this.#readWanted());
  #onArrival;

  /** @param {() => void} onArrival */
  constructor(onArrival) {
    this.#onArrival = onArrival;
  }

  /** @param {Path} path */
  get(path) {
    return this.#cells.get(keyOf(path))?.cell;
  }

  /** @param {Path} path */
  isCurrent(path) {
    return this.#cells.get(keyOf(path))?.age === this.#age;
  }

  outdate() {
    this.#age += 1;
  }

  /**
   * Asks for those of these cells that are not current, in place of any still waiting.
   * @param {Cube} cube
   * @param {Path[]} paths
   */
  want(cube, paths) {
    this.#wanted = { cube, paths };
    this.#fetch();
  }

  async #readWanted() {
    const paths = this.#wanted?.paths.filter((path) => !this.isCurrent(path));
    if (!this.#wanted || !paths?.length) return;
    const age = this.#age;
    try {
      const cells = await readCells(this.#wanted.cube, paths);
      if (this.#cells.size > MOST_KEPT) this.#cells.clear();
      cells.forEach((cell, at) => this.#cells.set(keyOf(paths[at]), { cell, age }));
      this.#onArrival();
    } catch (error) {
      // A change of structure is about to reload the page, and an ended session to replace it.
      if (!hasCode(error, Code.cubeOutdated) && !hasCode(error, Code.invalidSession)) reportError(error);
    }
  }
}
