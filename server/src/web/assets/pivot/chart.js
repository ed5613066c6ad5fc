/** @file A bar or line chart of the view. Open totals are left out, since they would dwarf their parts. */

import { fill, h, range, svg } from '../ui/dom.js';
import { compact, rounded } from '../ui/format.js';
import { latest } from '../ui/latest.js';
import { problem } from '../ui/notices.js';

/** @import { Axis, Sheet } from './sheet.js' */
/** @typedef {{categories: string[], series: {name: string, values: (number | undefined)[]}[], cut: boolean}} Data */

const [MOST_SERIES, MOST_CATEGORIES] = [10, 60];
const [HEIGHT, TOP, BOTTOM, LEFT, RIGHT] = [190, 10, 24, 52, 8];
const LETTER = 6.5;

export class Chart {
  element = h('figure', { class: 'card chart', hidden: true });
  /** @type {{sheet: Sheet, kind: 'bars' | 'line'} | undefined} */
  #wanted;
  /** @type {Data | undefined} */
  #data;

  #load = latest(async (outdated) => {
    try {
      this.#data = this.#wanted && (await dataOf(this.#wanted.sheet));
      if (!outdated()) this.#draw();
    } catch (error) {
      fill(this.element, problem(error));
    }
  });

  constructor() {
    new ResizeObserver(() => requestAnimationFrame(() => this.#draw())).observe(this.element);
  }

  /**
   * @param {Sheet} sheet
   * @param {'bars' | 'line' | undefined} kind
   */
  show(sheet, kind) {
    this.#wanted = kind && { sheet, kind };
    this.element.hidden = !kind;
    this.#load();
  }

  #draw() {
    if (!this.#data || !this.#wanted) return;
    const { series, cut } = this.#data;
    if (series.every(({ values }) => values.every((value) => value === undefined))) {
      return fill(this.element, h('p', { class: 'hint' }, 'This view has no numbers to chart.'));
    }
    const keys = series.map(({ name }, at) => h('span', { class: `key series-${at}` }, name));
    fill(
      this.element,
      h('figcaption', {}, keys, cut && h('span', { class: 'hint' }, 'Only the start of the view is charted.')),
      plot(this.#data, this.#wanted.kind, Math.max(200, this.element.clientWidth - 32)),
    );
  }
}

/**
 * The first indexes at which no total is open.
 * @param {Axis} axis
 */
function innermost(axis) {
  const found = [];
  for (let index = 0; index < axis.length && found.length <= MOST_CATEGORIES; index += 1) {
    if (!axis.at(index).some((line) => line.open)) found.push(index);
  }
  return found;
}

/**
 * Columns run along the bottom and each row is a series, unless there is only one column.
 * @param {Sheet} sheet
 * @returns {Promise<Data>}
 */
async function dataOf(sheet) {
  const [rows, columns] = [innermost(sheet.rows), innermost(sheet.columns)];
  const turned = columns.length === 1;
  const [allSeries, allCategories] = turned ? [columns, rows] : [rows, columns];
  const [series, categories] = [allSeries.slice(0, MOST_SERIES), allCategories.slice(0, MOST_CATEGORIES)];
  const cells = turned ? [(await sheet.read(categories, series)).flat()] : await sheet.read(series, categories);
  const [seriesAxis, categoryAxis] = turned ? [sheet.columns, sheet.rows] : [sheet.rows, sheet.columns];
  return {
    categories: categories.map((index) => categoryAxis.label(index)),
    series: series.map((index, at) => ({
      name: seriesAxis.label(index),
      values: cells[at].map(({ value }) => (typeof value === 'number' ? value : undefined)),
    })),
    cut: series.length < allSeries.length || categories.length < allCategories.length,
  };
}

/**
 * Round numbers that span the values and zero.
 * @param {number[]} values
 */
function ticksFor(values) {
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const rough = most / 4 - least / 4 || 1;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 2.5, 5].find((multiple) => multiple * unit >= rough) ?? 10) || rough;
  const first = Math.floor(least / step);
  return range(first, Math.max(first + 1, Math.ceil(most / step)) + 1).map((count) => count * step);
}

/**
 * @param {Data} data
 * @param {'bars' | 'line'} kind
 * @param {number} width
 */
function plot({ categories, series }, kind, width) {
  const ticks = ticksFor(series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const [low, high] = [ticks[0], ticks[ticks.length - 1]];
  const band = (width - LEFT - RIGHT) / categories.length;
  const bar = Math.min(36, (band * 0.76) / series.length);
  const x = (/** @type {number} */ at) => LEFT + band * (at + 0.5);
  const y = (/** @type {number} */ value) => TOP + ((high - value) / (high - low)) * (HEIGHT - TOP - BOTTOM);

  const scale = ticks.flatMap((tick) => [
    svg('line', { class: tick === 0 ? 'zero' : 'tick', x1: LEFT, x2: width - RIGHT, y1: y(tick), y2: y(tick) }),
    svg('text', { x: LEFT - 8, y: y(tick) + 4, 'text-anchor': 'end' }, compact(tick)),
  ]);
  const every = Math.ceil((Math.min(12, Math.max(...categories.map((name) => name.length))) * LETTER + 8) / band);
  const room = Math.floor((band * every) / LETTER);
  const labels = categories.map((name, at) => {
    const text = name.length > room ? `${name.slice(0, room - 1)}…` : name;
    return at % every === 0 && svg('text', { x: x(at), y: HEIGHT - 6, 'text-anchor': 'middle' }, text);
  });
  const marks = series.map(({ name, values }, nth) => {
    const points = values.map((value, at) => {
      if (value === undefined) return undefined;
      const tip = svg('title', {}, `${name}, ${categories[at]}: ${rounded(value)}`);
      if (kind === 'line') return svg('circle', { cx: x(at), cy: y(value), r: 3.5 }, tip);
      const box = {
        x: x(at) + bar * (nth - series.length / 2),
        y: Math.min(y(value), y(0)),
        height: Math.abs(y(value) - y(0)),
      };
      return svg('rect', { ...box, width: bar * 0.88, rx: Math.min(2, bar / 4) }, tip);
    });
    const moves = values.map((value, at) =>
      value === undefined ? '' : `${values[at - 1] === undefined ? 'M' : 'L'}${x(at)} ${y(value)}`,
    );
    return svg('g', { class: `series-${nth}` }, kind === 'line' && svg('path', { d: moves.join('') }), points);
  });
  const label = `${kind === 'line' ? 'Line' : 'Bar'} chart of the cells below`;
  return svg(
    'svg',
    { viewBox: `0 0 ${width} ${HEIGHT}`, height: HEIGHT, role: 'img', 'aria-label': label },
    scale,
    labels,
    marks,
  );
}
