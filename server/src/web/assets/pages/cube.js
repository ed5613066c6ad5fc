/** @file A cube as a pivot. The address holds the view, and every change to it goes through there. */

import { named } from '../palo/catalog.js';
import { hierarchyOf } from '../palo/hierarchy.js';
import { Chart } from '../pivot/chart.js';
import { downloadCsv } from '../pivot/csv.js';
import { Editor } from '../pivot/editor.js';
import { legend } from '../pivot/grid-cells.js';
import { Grid } from '../pivot/grid.js';
import { showKeys } from '../pivot/keys.js';
import { Sheet } from '../pivot/sheet.js';
import { drillTo, shelves } from '../pivot/shelves.js';
import { parseView, spellView } from '../pivot/view.js';
import { Why } from '../pivot/why.js';
import { fill, h } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { problem, reportError } from '../ui/notices.js';
import { button, heading, iconButton } from '../ui/parts.js';
import { currentRoute, link, remember } from '../ui/route.js';

/** @import { Contents, Cube } from '../palo/catalog.js' */
/** @import { Hierarchy } from '../palo/hierarchy.js' */
/** @import { Change } from '../pivot/shelves.js' */
/** @import { View } from '../pivot/view.js' */
/** @import { Page } from './shell.js' */
/** @typedef {{database: string, cube: Cube, dimensions: {name: string, hierarchy: Hierarchy}[]}} Subject */

/**
 * @param {() => Promise<void>} reload
 * @returns {Page}
 */
export function cubePage(reload) {
  const [header, layout, warning] = [h('header'), h('div', { class: 'shelves' }), h('div', { class: 'warning' })];
  const size = h('span', { class: 'hint' });
  const [why, chart] = [new Why(), new Chart()];
  /** @type {Subject} */
  let subject;
  let turn = 0;

  /** @type {Change} */
  const change = async (edit) => {
    const { view } = parseView(subject.dimensions, currentRoute().params);
    edit(view, (known) => view.fields[known.place]);
    // A view that is too large is refused here, before the address has changed.
    const sheet = new Sheet(subject.cube, view);
    const params = new URLSearchParams({ database: subject.database, cube: subject.cube.name });
    remember(link('cube', spellView(view, params)));
    fill(warning);
    await show(view, sheet);
  };

  /** @type {Grid} */
  const grid = new Grid({
    onMove: () => why.show(grid.sheet, grid.path),
    onToggle: (known, { member, open }) =>
      change((_, field) => field(known).opening.exceptions.set(member.name, !open)),
    onDrillInto: (known, { member }) => change((_, field) => drillTo(field(known), member)),
    onDrillUp: (known) => known.chosen && change((_, field) => drillTo(field(known), known.chosen?.parents[0])),
    onEdit: (typed) => editor.open(typed),
    onClear: () => editor.clear(),
  });
  const editor = new Editor(grid, reload);

  /**
   * @param {View} view
   * @param {Sheet} sheet
   */
  async function show(view, sheet) {
    const mine = (turn += 1);
    drawHeader(view);
    fill(layout, shelves(view, change));
    if (view.hideEmpty) await sheet.hideEmptyRows().catch(reportError);
    if (mine !== turn) return;
    size.textContent = `${counted(sheet.rows.length, 'row')} × ${counted(sheet.columns.length, 'column')}`;
    chart.show(sheet, view.chart);
    grid.show(sheet);
  }

  /** @param {View} view */
  function drawHeader(view) {
    /** @type {(kind: 'bars' | 'line', label: string) => HTMLElement} */
    const chartButton = (kind, label) =>
      button(kind, label, {
        'aria-pressed': view.chart === kind,
        onclick: () => change((next) => (next.chart = view.chart === kind ? undefined : kind)),
      });
    const toggleWhy = () => {
      why.element.hidden = !why.element.hidden;
      why.show(grid.sheet, grid.path);
      drawHeader(view);
    };
    const actions = [
      h(
        'div',
        { class: 'joined', role: 'group', 'aria-label': 'Chart' },
        chartButton('bars', 'Bars'),
        chartButton('line', 'Line'),
      ),
      button(undefined, 'Hide empty rows', {
        'aria-pressed': view.hideEmpty,
        onclick: () => change((next) => (next.hideEmpty = !view.hideEmpty)),
      }),
      button('download', 'CSV', { title: 'Download the view', onclick: () => grid.sheet && downloadCsv(grid.sheet) }),
      button('why', 'Why', { 'aria-pressed': !why.element.hidden, onclick: toggleWhy }),
    ];
    const { database, cube } = subject;
    fill(header, heading(cube.name, `${database} · ${counted(cube.filled, 'filled cell')}`, ...actions));
  }

  const footer = h('footer', {}, size, legend(), iconButton('keyboard', 'Keys', { onclick: showKeys }));
  const work = h('div', { class: 'work' }, chart.element, h('div', { class: 'card sheet' }, grid.element, footer));
  return {
    element: h('div', { class: 'page' }, header, layout, warning, h('div', { class: 'split' }, work, why.element)),
    focus: () => grid.element.focus({ preventScroll: true }),
    async load(database, params) {
      subject = await subjectOf(database, params.get('cube'));
      const { view, unknown } = parseView(subject.dimensions, currentRoute().params);
      const names = unknown.map((name) => `“${name}”`).join(', ');
      fill(
        warning,
        names &&
          problem(`The link names ${names}, which this cube does not have. Check the rows, columns and filters.`),
      );
      grid.cache.outdate();
      await show(view, new Sheet(subject.cube, view));
    },
  };
}

/**
 * @param {Contents} database
 * @param {string | null} name
 * @returns {Promise<Subject>}
 */
async function subjectOf(database, name) {
  const cube = named(database.cubes, 'cube', name);
  const dimensions = cube.dimensions.map(async (id) => {
    const dimension = database.dimensions.find((candidate) => candidate.id === id);
    if (!dimension) throw new Error('You have no right to see the dimensions of this cube.');
    const hierarchy = await hierarchyOf(dimension);
    if (hierarchy.roots.length === 0)
      throw new Error(`The cube has no cells, because “${dimension.name}” has no elements.`);
    return { name: dimension.name, hierarchy };
  });
  return { database: database.name, cube, dimensions: await Promise.all(dimensions) };
}
