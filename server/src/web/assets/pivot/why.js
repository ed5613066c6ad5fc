/** @file Why a cell has its value: its rule, or its children with their weights. */

import { keyOf, kindOf, readCells, readRule } from '../palo/cells.js';
import { weightTag } from '../tree/tree.js';
import { classes, fill, h } from '../ui/dom.js';
import { counted, exact, hasFraction, rounded } from '../ui/format.js';
import { latest } from '../ui/latest.js';
import { problem } from '../ui/notices.js';
import { button, facts } from '../ui/parts.js';
import { cellText } from './grid-cells.js';

/** @import { Cell, Path } from '../palo/cells.js' */
/** @import { Sheet } from './sheet.js' */
/** @import { Field } from './view.js' */

const LISTED_CHILDREN = 50;
const STORED = {
  base: 'A base cell: the number is stored as it was written.',
  text: 'A text cell: it is stored, and never added up.',
};

export class Why {
  element = h('aside', { class: 'card panel why', 'aria-label': 'Why this value', tabindex: -1 });
  /** @type {Sheet | undefined} */
  #sheet;
  /**
   * The cell in the grid, then the children that the user has followed from it.
   * @type {Path[]}
   */
  #trail = [];
  /** The dimension along which the user last chose to split a total. */
  #along = '';

  #draw = latest(async (outdated) => {
    const path = this.#trail.at(-1);
    const content = this.#sheet && path && (await this.#explain(this.#sheet, path).catch(problem));
    if (outdated()) return;
    const focused = this.element.contains(document.activeElement);
    fill(this.element, content);
    if (focused && !this.element.contains(document.activeElement)) this.element.focus();
  });

  /**
   * @param {Sheet | undefined} sheet
   * @param {Path | undefined} path
   */
  show(sheet, path) {
    const [start] = this.#trail;
    const sameCell = path && start && keyOf(path) === keyOf(start) && sheet?.cube.token === this.#sheet?.cube.token;
    if (!sameCell) this.#trail = path ? [path] : [];
    this.#sheet = sheet;
    if (!this.element.hidden) this.#draw();
  }

  /** @param {() => unknown} step */
  #then(step) {
    return () => (step(), this.#draw());
  }

  /**
   * @param {Sheet} sheet
   * @param {Path} path
   */
  async #explain(sheet, path) {
    const [cell] = await readCells(sheet.cube, [path]);
    const kind = kindOf(path);
    const value = typeof cell.value === 'number' ? rounded(cell.value) : (cell.value ?? cell.error?.short ?? 'Empty');
    const unrounded = typeof cell.value === 'number' && hasFraction(cell.value) && exact(cell.value);
    let cause;
    if (cell.rule) cause = await ruleOf(sheet, cell.rule).catch(problem);
    else if (kind === 'total') cause = await this.#children(sheet, path, cell);
    else if (!cell.error)
      cause = h(
        'p',
        { class: 'hint' },
        cell.value === undefined ? 'Nothing is stored here. Type to fill it.' : STORED[kind],
      );
    return [
      h(
        'header',
        {},
        h('h3', {}, 'Why this value'),
        this.#trail.length > 1 && button('back', 'Back', { onclick: this.#then(() => this.#trail.pop()) }),
      ),
      h('p', { class: classes('figure', typeof cell.value !== 'number' && 'words') }, value),
      unrounded !== value && unrounded && h('p', { class: 'hint' }, unrounded),
      cell.error && h('p', { class: 'problem' }, cell.error.long),
      cause,
      h('h3', {}, 'Cell'),
      facts(sheet.fields.map(({ name, place }) => [name, path[place].name])),
    ].flat();
  }

  /**
   * @param {Sheet} sheet
   * @param {Path} path
   * @param {Cell} total
   */
  async #children(sheet, path, total) {
    const byNearness = new Set([
      ...sheet.rows.fields.toReversed(),
      ...sheet.columns.fields.toReversed(),
      ...sheet.fields,
    ]);
    const choices = [...byNearness].filter(({ place }) => path[place].children.length > 0);
    const field = choices.find(({ name }) => name === this.#along) ?? choices[0];
    if (!field) return h('p', { class: 'hint' }, 'A total of elements that are hidden from you.');

    const { children, weights } = path[field.place];
    const paths = children.slice(0, LISTED_CHILDREN).map((child) => path.with(field.place, child));
    const cells = await readCells(sheet.cube, paths);
    const terms = cells.map(({ value }, at) => (typeof value === 'number' ? value * weights[at] : 0));
    const largest = Math.max(...terms.map(Math.abs)) || 1;
    const decimals = cells.some(({ value }) => typeof value === 'number' && hasFraction(value));
    const entries = paths.map((child, at) =>
      h(
        'button',
        {
          class: classes('term', terms[at] < 0 && 'negative'),
          '--share': Math.abs(terms[at]) / largest,
          'data-key': keyOf(child),
          onclick: this.#then(() => this.#trail.push(child)),
        },
        h('span', { class: 'name' }, children[at].name),
        weightTag(weights[at]),
        h('span', { class: classes('amount', cells[at].rule && 'rule') }, cellText(cells[at], decimals)),
      ),
    );

    const rest = (typeof total.value === 'number' ? total.value : 0) - terms.reduce((sum, term) => sum + term, 0);
    let note = '';
    if (children.length > paths.length) note = `and ${counted(children.length - paths.length, 'other')}`;
    else if (!total.error && Math.abs(rest) > largest * 1e-9) {
      const cause = cells.some((cell) => cell.rule)
        ? 'A total adds up base cells, and ignores rules on the totals between.'
        : 'You cannot see all that is in it.';
      note = `The total differs from these by ${rounded(rest)}. ${cause}`;
    }
    /** @param {Field} choice */
    const tab = ({ name }) =>
      button(undefined, name, {
        class: 'tab',
        'aria-pressed': name === field.name,
        onclick: this.#then(() => (this.#along = name)),
      });
    return [
      h('p', { class: 'hint' }, 'The weighted sum of its children in'),
      h('div', { class: 'tags' }, choices.map(tab)),
      h('div', { class: 'terms' }, entries),
      note && h('p', { class: 'hint' }, note),
    ];
  }
}

/**
 * @param {Sheet} sheet
 * @param {string} id
 */
async function ruleOf(sheet, id) {
  const { definition, comment } = await readRule(sheet.cube, id);
  return [
    h('p', { class: 'hint' }, `Computed by rule ${id}`, comment && `: ${comment}`),
    h('pre', { class: 'formula' }, definition),
  ];
}
