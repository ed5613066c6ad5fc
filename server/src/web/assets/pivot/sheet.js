/** @file A view as numbered rows and columns. Their combinations are worked out, never listed. */

import { readCells } from '../palo/cells.js';
import { outline } from '../tree/outline.js';
import { range } from '../ui/dom.js';
import { rounded } from '../ui/format.js';
import { filterMember } from './view.js';

/** @import { Cube } from '../palo/catalog.js' */
/** @import { Cell } from '../palo/cells.js' */
/** @import { Line } from '../tree/outline.js' */
/** @import { Field, View } from './view.js' */

const MOST_ON_AXIS = 5_000_000;
const CELLS_PER_BATCH = 10_000;
/** The most cells of a view that is read whole. */
const MOST_CELLS = 2_000_000;

/** Every combination of the lines of some fields, the last changing fastest. */
export class Axis {
  /**
   * The combinations that are left, if some are hidden.
   * @type {number[] | undefined}
   */
  kept;

  /** @param {Field[]} fields */
  constructor(fields) {
    this.fields = [...fields];
    this.outlines = fields.map(({ chosen, hierarchy, opening }) =>
      outline(chosen ? [chosen] : hierarchy.roots, opening),
    );
    this.combinations = this.outlines.reduce((product, lines) => product * lines.length, 1);
    if (this.combinations > MOST_ON_AXIS) {
      const sizes = `${rounded(this.combinations)} rows or columns, and ${rounded(MOST_ON_AXIS)} is the most`;
      throw new Error(`That makes ${sizes}. Collapse a dimension, or move one to the filters.`);
    }
  }

  get length() {
    return this.kept?.length ?? this.combinations;
  }

  /**
   * One line of each field.
   * @param {number} index
   */
  at(index) {
    return this.#places(index).map((place, level) => this.outlines[level][place]);
  }

  /** @param {number} index */
  #places(index) {
    let rest = this.kept?.[index] ?? index;
    const places = this.outlines.map(() => 0);
    for (let level = places.length; level-- > 0;) {
      places[level] = rest % this.outlines[level].length;
      rest = Math.floor(rest / this.outlines[level].length);
    }
    return places;
  }

  /**
   * Where a combination of an earlier axis is now, or the start if the fields are others.
   * @param {Axis} earlier
   * @param {number} index
   */
  follow(earlier, index) {
    if (index >= earlier.length || String(earlier.names) !== String(this.names)) return 0;
    const combination = earlier.#places(index).reduce((sum, place, level) => {
      const lines = this.outlines[level];
      /** @param {Line | undefined} line */
      const same = (line) => line?.member.name === earlier.outlines[level][place].member.name;
      return sum * lines.length + (same(lines[place]) ? place : Math.max(0, lines.findIndex(same)));
    }, 0);
    return this.kept
      ? Math.max(
          0,
          this.kept.findLastIndex((kept) => kept <= combination),
        )
      : combination;
  }

  get names() {
    return this.fields.map((field) => field.name);
  }

  /** @param {number} index */
  label(index) {
    return (
      this.at(index)
        .map((line) => line.member.name)
        .join(' · ') || 'Value'
    );
  }
}

export class Sheet {
  #filters;

  /**
   * @param {Cube} cube
   * @param {View} view
   */
  constructor(cube, view) {
    this.cube = cube;
    this.fields = view.fields;
    this.rows = new Axis(view.rows);
    this.columns = new Axis(view.columns);
    this.#filters = view.fields.map(filterMember);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  path(row, column) {
    const path = [...this.#filters];
    this.rows.at(row).forEach((line, level) => (path[this.rows.fields[level].place] = line.member));
    this.columns.at(column).forEach((line, level) => (path[this.columns.fields[level].place] = line.member));
    return path;
  }

  /**
   * The cells of some rows and columns, row by row.
   * @param {number[]} rows
   * @param {number[]} columns
   */
  async read(rows, columns) {
    const cells = await readCells(
      this.cube,
      rows.flatMap((row) => columns.map((column) => this.path(row, column))),
    );
    return rows.map((_, at) => cells.slice(at * columns.length, (at + 1) * columns.length));
  }

  /**
   * Reads the whole sheet, a batch at a time.
   * @param {string} purpose Completes "too many to…".
   * @param {(cells: Cell[], row: number) => void} visit
   */
  async eachRow(purpose, visit) {
    const size = this.rows.length * this.columns.length;
    if (size > MOST_CELLS) {
      throw new Error(
        `The view has ${rounded(size)} cells, too many to ${purpose}; the most is ${rounded(MOST_CELLS)}.`,
      );
    }
    const columns = range(0, this.columns.length);
    const step = Math.ceil(CELLS_PER_BATCH / columns.length);
    for (let first = 0; first < this.rows.length; first += step) {
      const batch = await this.read(range(first, Math.min(first + step, this.rows.length)), columns);
      batch.forEach((cells, offset) => visit(cells, first + offset));
    }
  }

  async hideEmptyRows() {
    /** @type {number[]} */
    const kept = [];
    await this.eachRow('look for empty rows', (cells, row) => {
      if (cells.some((cell) => cell.value !== undefined || cell.error)) kept.push(row);
    });
    this.rows.kept = kept;
  }
}
