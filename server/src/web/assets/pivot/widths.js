/** @file How wide the grid's columns are, and whether their numbers show decimals. */

import { clamp } from '../ui/dom.js';
import { hasFraction } from '../ui/format.js';
import { cellText } from './grid-cells.js';

/** @import { Cell } from '../palo/cells.js' */
/** @import { Line } from '../tree/outline.js' */
/** @import { Sheet } from './sheet.js' */

/** Estimates in pixels, which spare measuring text. */
const [LETTER, INDENT, PADDING] = [8, 16, 30];
const MOST_STRETCH = 1.6;

/** Columns grow and gain decimals as cells are seen, but do not change back while one scrolls. */
export class Widths {
  decimals = false;
  #letters = 0;
  #columns = 0;

  /**
   * @param {Sheet} sheet
   * @param {Widths} [earlier] With as many columns they stay as wide, so that an edit moves nothing.
   */
  constructor({ rows, columns }, earlier) {
    this.headers = rows.outlines.length ? rows.outlines.map(headerWidth) : [96];
    this.allHeaders = this.headers.reduce((sum, width) => sum + width);
    this.#letters = clamp(
      longest(columns.outlines.flat(), (line) => line.member.name.length + 2),
      6,
      16,
    );
    this.#columns = columns.length;
    if (earlier && earlier.#columns === this.#columns) this.#letters = Math.max(this.#letters, earlier.#letters);
  }

  /**
   * Makes room for these cells, and tells whether that took wider columns.
   * @param {(Cell | undefined)[]} cells
   */
  grow(cells) {
    const before = this.#letters;
    this.decimals ||= cells.some((cell) => typeof cell?.value === 'number' && hasFraction(cell.value));
    const letters = longest(cells, (cell) => cellText(cell, this.decimals).length + (cell?.rule ? 1 : 0));
    this.#letters = clamp(letters, before, 24);
    return this.#letters > before;
  }

  /**
   * A width at which the edge cuts no column, since half a number reads as another number.
   * @param {number} grid The pixels of the whole grid.
   */
  column(grid) {
    const [least, room] = [this.#letters * LETTER + PADDING, grid - this.allHeaders];
    const fitting = clamp(Math.floor(room / least), 1, this.#columns);
    // Rounded down, so that all of them are sure to count as fitting.
    return clamp(
      Math.floor((room / fitting) * 16) / 16,
      least,
      fitting < this.#columns ? room : Math.floor(least * MOST_STRETCH),
    );
  }
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} length
 */
function longest(items, length) {
  return items.reduce((most, item) => Math.max(most, length(item)), 0);
}

/** @param {Line[]} lines */
function headerWidth(lines) {
  /** @param {Line} line */
  const width = ({ member, depth, weight }) => (member.name.length + (weight === 1 ? 0 : 4)) * LETTER + depth * INDENT;
  return clamp(longest(lines, width) + PADDING + 14, 130, 300);
}
