/** @file Typing into a cell. A base or text cell is written at once; a total goes on to the preview. */

import { kindOf, readCells, writeCell } from '../palo/cells.js';
import { h } from '../ui/dom.js';
import { editable, parseNumber } from '../ui/format.js';
import { notify, reportError } from '../ui/notices.js';
import { openSplash } from './splash.js';

/** @import { Cube } from '../palo/catalog.js' */
/** @import { Path } from '../palo/cells.js' */
/** @import { Grid } from './grid.js' */

const NO_SPLASH = 0;

export class Editor {
  #grid;
  #reload;
  /** Writes wait for one another, so that they arrive in the order typed. */
  #queue = Promise.resolve();
  /** @type {(() => Promise<void>) | undefined} */
  #undo;

  /**
   * @param {Grid} grid
   * @param {() => Promise<void>} reload
   */
  constructor(grid, reload) {
    this.#grid = grid;
    this.#reload = reload;
    grid.element.addEventListener('keydown', (event) => {
      if (event.key === 'z' && (event.ctrlKey || event.metaKey)) this.#undo?.();
    });
  }

  /** @param {string} [typed] Without it, editing starts from the cell's value. */
  open(typed) {
    const grid = this.#grid;
    const [{ sheet, path }, box] = [grid, grid.revealCursor()];
    if (!sheet || !path || !box) return;
    const { value = '' } = grid.cache.get(path) ?? {};
    const old = typeof value === 'number' ? editable(value) : value;
    const kind = kindOf(path);
    if (kind === 'total') return openSplash(sheet, path, typed ?? old, typed === undefined, this.#reload);

    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      const newLine = event.key === 'Enter' && event.shiftKey && kind === 'text';
      if (newLine || event.isComposing || !['Enter', 'Tab', 'Escape'].includes(event.key)) return;
      event.preventDefault();
      if (event.key === 'Escape') return grid.element.focus();
      try {
        const entered = kind === 'text' ? input.value : parseNumber(input.value.trim() || '0');
        if (typed !== undefined || input.value !== old) this.#write(sheet.cube, path, entered);
      } catch (error) {
        input.ariaInvalid = 'true';
        return reportError(error);
      }
      grid.element.focus();
      if (event.key === 'Enter') grid.step(1, 0);
      else grid.step(0, event.shiftKey ? -1 : 1);
    };
    const place = { '--left': `${box.left}px`, '--top': `${box.top}px`, '--width': `${box.width}px` };
    const props = { class: `editor ${kind}`, 'aria-label': 'New value', ...place, onkeydown };
    /** @type {HTMLTextAreaElement} */
    const input = h('textarea', { ...props, onblur: () => document.hasFocus() && input.remove() });
    input.value = typed ?? old;
    grid.element.after(input);
    input.focus();
    if (typed === undefined) input.select();
  }

  clear() {
    const { sheet, path } = this.#grid;
    if (!sheet || !path) return;
    if (kindOf(path) === 'total') openSplash(sheet, path, '0', true, this.#reload);
    else this.#write(sheet.cube, path, kindOf(path) === 'text' ? '' : 0);
  }

  /**
   * @param {Cube} cube
   * @param {Path} path
   * @param {number | string} value
   */
  #write(cube, path, value) {
    /** @param {number | string} stored */
    const store = async (stored) => {
      this.#undo = undefined;
      await writeCell(cube, path, { value: stored, splash: NO_SPLASH });
      this.#reload();
    };
    const run = async () => {
      const [old] = await readCells(cube, [path]);
      await store(value);
      if (old.rule || old.error) return notify('Saved, but a rule decides what this cell shows.');
      this.#undo = () => store(old.value ?? (typeof value === 'string' ? '' : 0)).then(() => notify('Undone.'));
      notify('Saved.', { label: 'Undo', run: this.#undo });
    };
    this.#queue = this.#queue.then(run).catch(reportError);
  }
}
