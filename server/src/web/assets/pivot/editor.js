/** @file Typing into a cell. A base or text cell is written at once; a total goes on to the preview. */

import { kindOf, readCells, writeCell } from '../palo/cells.js';
import { h } from '../ui/dom.js';
import { editable, parseNumber } from '../ui/format.js';
import { inWords, notify, reportError } from '../ui/notices.js';
import { openSplash } from './splash.js';

/** @import { Cube } from '../palo/catalog.js' */
/** @import { Path } from '../palo/cells.js' */
/** @import { Grid } from './grid.js' */
/** @import { Sheet } from './sheet.js' */

const NO_SPLASH = 0;
/**
 * The keys that end an edit, and how far each then moves down and across.
 * @type {Record<string, [number, number] | undefined>}
 */
const STEPS = {
  Escape: [0, 0],
  Enter: [1, 0],
  Tab: [0, 1],
  ArrowDown: [1, 0],
  ArrowUp: [-1, 0],
  ArrowRight: [0, 1],
  ArrowLeft: [0, -1],
};

export class Editor {
  #grid;
  #reload;
  /** Writes wait for one another, so that they arrive in the order typed. */
  #queue = /** @type {Promise<unknown>} */ (Promise.resolve());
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
      if (event.key === 'z' && (event.ctrlKey || event.metaKey)) this.#enqueue(async () => this.#undo?.());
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
    if (kind === 'total') return this.#splash(sheet, path, typed ?? old, typed === undefined);

    let settled = false;
    /** Tells whether the text was fit to save. */
    const save = () => {
      try {
        const entered = kind === 'text' ? input.value : parseNumber(input.value.trim() || '0');
        if (typed !== undefined || input.value !== old) this.#write(sheet.cube, path, entered);
        settled = true;
      } catch (error) {
        input.ariaInvalid = 'true';
        reportError(error);
      }
      return settled;
    };
    /** @param {KeyboardEvent} event */
    const onkeydown = (event) => {
      // As in a spreadsheet, arrows leave a number that is typed afresh, and move within any other.
      const step =
        event.key.startsWith('Arrow') && (typed === undefined || kind === 'text') ? undefined : STEPS[event.key];
      const newLine = event.key === 'Enter' && event.shiftKey && kind === 'text';
      if (!step || newLine || event.isComposing) return;
      event.preventDefault();
      settled = event.key === 'Escape';
      if (!settled && !save()) return;
      grid.element.focus();
      const sign = event.shiftKey ? -1 : 1;
      grid.step(sign * step[0], sign * step[1]);
    };
    const onblur = () => {
      if (!document.hasFocus()) return;
      if (!settled) save();
      input.remove();
    };
    const place = { '--left': `${box.left}px`, '--top': `${box.top}px`, '--width': `${box.width}px` };
    const props = { class: `editor ${kind}`, 'aria-label': 'New value', ...place, onkeydown, onblur };
    /** @type {HTMLTextAreaElement} */
    const input = h('textarea', props);
    input.value = typed ?? old;
    grid.element.after(input);
    input.focus();
    // The box would stay behind as its cell scrolls away.
    grid.element.addEventListener('wheel', () => input.isConnected && grid.element.focus(), {
      once: true,
      passive: true,
    });
    if (typed === undefined) input.select();
  }

  clear() {
    const { sheet, path } = this.#grid;
    if (!sheet || !path) return;
    if (kindOf(path) === 'total') this.#splash(sheet, path, '0', true);
    else this.#write(sheet.cube, path, kindOf(path) === 'text' ? '' : 0);
  }

  /**
   * @param {Sheet} sheet
   * @param {Path} path
   * @param {string} typed
   * @param {boolean} selected
   */
  #splash(sheet, path, typed, selected) {
    const ruled = Boolean(this.#grid.cache.get(path)?.rule);
    openSplash(sheet, path, { typed, selected, ruled }, () => {
      // Undoing an earlier edit now would spoil the total.
      this.#undo = undefined;
      this.#reload();
    });
  }

  /** @param {() => Promise<unknown>} job */
  #enqueue(job) {
    this.#queue = this.#queue.then(job).catch((error) => reportError(`Not saved. ${inWords(error)}`));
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
    this.#enqueue(run);
  }
}
