/**
 * @file The pivot grid, of which only the part in sight is read and drawn.
 *
 * Headers have negative row and column numbers, so that one cursor moves over them and the cells.
 */

import { clamp, fill, h, range } from '../ui/dom.js';
import { Scroller } from '../ui/scroller.js';
import { CellCache } from './cache.js';
import { headerCell, valueCell } from './grid-cells.js';
import { Widths } from './widths.js';

/** @import { Line } from '../tree/outline.js' */
/** @import { Axis, Sheet } from './sheet.js' */
/** @import { Field } from './view.js' */

/**
 * @typedef {object} GridEvents
 * @property {() => unknown} onMove
 * @property {(field: Field, line: Line) => unknown} onToggle
 * @property {(field: Field, line: Line) => unknown} onDrillInto
 * @property {(field: Field) => unknown} onDrillUp
 * @property {(typed?: string) => unknown} onEdit
 * @property {() => unknown} onClear
 */

const ROW_HEIGHT = 30;

export class Grid {
  /** @type {Sheet | undefined} */
  sheet;
  cache = new CellCache(() => this.#draw());
  #row = 0;
  #column = 0;
  /** @type {Widths | undefined} */
  #widths;
  #events;
  #scroller = new Scroller({ class: 'grid', role: 'grid', 'aria-label': 'Cells' }, () => this.#draw());
  element = this.#scroller.element;

  /** @param {GridEvents} events */
  constructor(events) {
    this.#events = events;
    this.element.addEventListener('keydown', (event) => this.#press(event));
    this.#scroller.down.size = ROW_HEIGHT;
  }

  /** The path under the cursor; on a header, that of the first cell beside it. */
  get path() {
    return this.sheet?.rows.length ? this.sheet.path(Math.max(0, this.#row), Math.max(0, this.#column)) : undefined;
  }

  /** Scrolls to the cursor, and tells where it is on the screen. */
  revealCursor() {
    this.step(0, 0);
    return this.element.querySelector('[aria-selected=true]')?.getBoundingClientRect();
  }

  /** @param {Sheet} sheet */
  show(sheet) {
    const earlier = this.sheet;
    const [row, column] = [this.#row, this.#column];
    this.sheet = sheet;
    this.#widths = new Widths(sheet, this.#widths);
    if (earlier && row >= 0) this.#row = sheet.rows.follow(earlier.rows, row);
    if (earlier && column >= 0) this.#column = sheet.columns.follow(earlier.columns, column);
    this.#place(this.#row, this.#column);
    this.#draw();
    if (row !== this.#row || column !== this.#column) this.step(0, 0);
    else this.#events.onMove();
  }

  /**
   * Moves the cursor.
   * @param {number} down
   * @param {number} across
   */
  step(down, across) {
    this.#moveTo(this.#row + down, this.#column + across);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #place(row, column) {
    if (!this.sheet) return;
    const { rows, columns } = this.sheet;
    this.#row = clamp(row, -columns.fields.length, Math.max(0, rows.length - 1));
    this.#column = clamp(column, this.#row < 0 ? 0 : -rows.fields.length, columns.length - 1);
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  #moveTo(row, column) {
    this.#place(row, column);
    const { down, across } = this.#scroller;
    const scrolled = [down.reveal(this.#row), across.reveal(this.#column)];
    if (scrolled.includes(true)) this.#draw();
    else this.#markCursor();
    this.#events.onMove();
  }

  #markCursor() {
    const id = `cell_${this.#row}_${this.#column}`;
    this.element.querySelector('[aria-selected]')?.removeAttribute('aria-selected');
    document.getElementById(id)?.setAttribute('aria-selected', 'true');
    this.element.setAttribute('aria-activedescendant', id);
  }

  /** The header under the cursor; on a cell, the nearest one of its row. */
  get #header() {
    if (!this.sheet) return undefined;
    const [axis, index, level] =
      this.#row < 0
        ? [this.sheet.columns, this.#column, this.#row]
        : [this.sheet.rows, this.#row, Math.min(-1, this.#column)];
    const [field, line] = [axis.fields.at(level), index < axis.length && axis.at(index).at(level)];
    return field && line ? { field, line } : undefined;
  }

  get #onHeader() {
    return this.#row < 0 || this.#column < 0;
  }

  /** @param {boolean} into Whether to show only that total, instead of opening or shutting it. */
  #drill(into) {
    const header = this.#header;
    if (header?.line.member.children.length)
      (into ? this.#events.onDrillInto : this.#events.onToggle)(header.field, header.line);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.altKey) return;
    const [page, far] = [this.#scroller.down.fitting, event.ctrlKey || event.metaKey];
    const edit = (/** @type {string | undefined} */ typed) => this.#onHeader || this.#events.onEdit(typed);
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      ArrowDown: () => this.step(far ? Infinity : 1, 0),
      ArrowUp: () => (far ? this.#moveTo(0, this.#column) : this.step(-1, 0)),
      ArrowRight: () => this.step(0, far ? Infinity : 1),
      ArrowLeft: () => (far ? this.#moveTo(this.#row, 0) : this.step(0, -1)),
      PageDown: () => this.step(page, 0),
      PageUp: () => this.#moveTo(Math.max(0, this.#row - page), this.#column),
      Home: () => this.#moveTo(far ? 0 : this.#row, 0),
      End: () => this.step(far ? Infinity : 0, Infinity),
      ' ': () => this.#drill(event.shiftKey),
      Enter: () => (this.#onHeader ? this.#drill(event.shiftKey) : edit(undefined)),
      F2: () => edit(undefined),
      Backspace: () => this.#header && this.#events.onDrillUp(this.#header.field),
      Delete: () => this.#onHeader || this.#events.onClear(),
    };
    const action = actions[event.key] ?? (event.key.length === 1 && !far && (() => edit(event.key)));
    if (!action) return;
    event.preventDefault();
    action();
  }

  /**
   * It acts as the button goes down, since a redraw may replace the cell before it comes up.
   * @param {number} row
   * @param {number} column
   */
  #propsAt(row, column) {
    /** @param {MouseEvent} event */
    const onmousedown = (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      this.element.focus();
      this.#moveTo(row, column);
      if (row < 0 || column < 0) this.#drill(event.shiftKey);
      else if (event.detail === 2) this.#events.onEdit();
    };
    const index = column + (this.#widths?.headers.length ?? 0) + 1;
    return { id: `cell_${row}_${column}`, 'aria-colindex': index, onmousedown };
  }

  #draw() {
    const [sheet, widths] = [this.sheet, this.#widths];
    if (!sheet || !widths || !this.element.isConnected) return;
    const { down, across, window } = this.#scroller;
    const levels = Math.max(1, sheet.columns.fields.length);
    Object.assign(down, { count: sheet.rows.length, fixed: levels * ROW_HEIGHT });
    const size = widths.column(this.element.clientWidth);
    Object.assign(across, { count: sheet.columns.length, fixed: widths.allHeaders, size });
    this.#scroller.layOut();

    const [rows, columns] = [range(down.first, down.end), range(across.first, across.end)];
    const paths = rows.map((row) => columns.map((column) => sheet.path(row, column)));
    const cells = paths.map((row) => row.map((path) => this.cache.get(path)));
    if (widths.grow(cells.flat())) {
      const inSight = across.shows(this.#column);
      this.#draw();
      if (inSight) across.reveal(this.#column);
      return;
    }
    window.classList.toggle('more', !across.shows(across.count - 1));

    const headerRows = range(-levels, 0).map((level) => [
      ...widths.headers.map((_, at) =>
        h('div', { class: 'head corner' }, level === -1 && h('span', { class: 'name' }, sheet.rows.names[at])),
      ),
      ...columns.map((column) => this.#drawHeader('columnheader', sheet.columns, column, level, columns[0])),
    ]);
    const bodyRows = rows.map((row, y) => [
      ...range(-widths.headers.length, 0).map((level) =>
        this.#drawHeader('rowheader', sheet.rows, row, level, rows[0]),
      ),
      ...columns.map((column, x) => valueCell(paths[y][x], cells[y][x], widths.decimals, this.#propsAt(row, column))),
    ]);
    const template = [...widths.headers, ...columns.map(() => size)];
    window.style.setProperty('--widths', template.map((width) => `${width}px`).join(' '));
    fill(
      window,
      headerRows.map((row, at) => h('div', { role: 'row', class: 'headers', 'aria-rowindex': at + 1 }, row)),
      bodyRows.map((row, at) => h('div', { role: 'row', 'aria-rowindex': levels + rows[at] + 1 }, row)),
      rows.length === 0 && h('p', { class: 'hint' }, 'Every row of this view is empty.'),
    );
    this.element.ariaRowCount = String(levels + sheet.rows.length);
    this.element.ariaColCount = String(widths.headers.length + sheet.columns.length);
    this.element.ariaBusy = String(!paths.flat().every((path) => this.cache.isCurrent(path)));
    this.#markCursor();
    this.cache.want(sheet.cube, paths.flat());
  }

  /**
   * @param {'rowheader' | 'columnheader'} role
   * @param {Axis} axis
   * @param {number} index
   * @param {number} level Negative, with -1 next to the cells.
   * @param {number} first The first index in sight, whose headers are always spelt out.
   */
  #drawHeader(role, axis, index, level, first) {
    const lines = axis.at(index);
    const outer = lines.slice(0, lines.length + level + 1);
    const before = index > first ? axis.at(index - 1) : [];
    const repeated = outer.every((line, at) => line === before[at]);
    return headerCell(
      role,
      lines.at(level),
      repeated,
      role === 'rowheader' ? this.#propsAt(index, level) : this.#propsAt(level, index),
    );
  }
}
