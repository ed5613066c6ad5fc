/** @file What a pivot shows, and how the address spells it. */

import { openTo } from '../tree/outline.js';

/** @import { Hierarchy, Member } from '../palo/hierarchy.js' */
/** @import { Opening } from '../tree/outline.js' */

/**
 * One dimension of the cube, as the view uses it.
 * @typedef {object} Field
 * @property {number} place Its place in a path.
 * @property {string} name With `:2` after it if the cube has the dimension a second time.
 * @property {Hierarchy} hierarchy
 * @property {Member | undefined} chosen As a filter, the element it stands at; on an axis, the top one.
 * @property {Opening} opening
 */
/** @typedef {'rows' | 'columns' | 'filters'} Zone */
/**
 * @typedef {object} View
 * @property {Field[]} fields In the order of a path.
 * @property {Field[]} rows
 * @property {Field[]} columns
 * @property {Field[]} filters
 * @property {'bars' | 'line' | undefined} chart
 * @property {boolean} hideEmpty
 */

const USUAL_DEPTH = 1;
const TIME = /month|period|quarter|date|time$|monat/i;

/**
 * @param {{name: string, hierarchy: Hierarchy}[]} dimensions
 * @param {URLSearchParams} params
 * @returns {{view: View, unknown: string[]}} With the names in the address that the cube does not have.
 */
export function parseView(dimensions, params) {
  /** @type {string[]} */
  const unknown = [];
  const fields = dimensions.map(({ name: plain, hierarchy }, place) => {
    const earlier = dimensions.slice(0, place).filter((other) => other.name === plain).length;
    const name = earlier ? `${plain}:${earlier + 1}` : plain;
    const at = params.get(`at.${name}`);
    const chosen = at ? hierarchy.named(at) : undefined;
    if (at && !chosen) unknown.push(at);
    const opening = openTo(Number(params.get(`depth.${name}`) ?? USUAL_DEPTH));
    for (const total of params.getAll(`open.${name}`)) opening.exceptions.set(total, true);
    for (const total of params.getAll(`shut.${name}`)) opening.exceptions.set(total, false);
    return { place, name, hierarchy, chosen, opening };
  });

  const unplaced = new Set(fields);
  /** @param {string[]} names */
  const take = (names) =>
    names.filter(Boolean).flatMap((name) => {
      const field = fields.find((candidate) => candidate.name === name);
      if (!field) unknown.push(name);
      return field && unplaced.delete(field) ? field : [];
    });
  const laidOut = params.has('rows') || params.has('columns');
  const names = fields.map((field) => field.name);
  const time = names.length > 1 ? (names.find((name) => TIME.test(name)) ?? names[1]) : '';
  const columns = take(laidOut ? params.getAll('columns') : [time]);
  const rows = take(laidOut ? params.getAll('rows') : names.filter((name) => name !== time).slice(0, 1));
  const chart = /** @type {const} */ (['bars', 'line']).find((kind) => kind === params.get('chart'));
  return {
    view: { fields, rows, columns, filters: [...unplaced], chart, hideEmpty: params.get('empty') === 'hide' },
    unknown,
  };
}

/**
 * @param {View} view
 * @param {URLSearchParams} params Gets the view added.
 */
export function spellView(view, params) {
  for (const zone of /** @type {const} */ (['rows', 'columns'])) {
    for (const { name } of view[zone].length ? view[zone] : [{ name: '' }]) params.append(zone, name);
  }
  for (const field of view.fields) {
    const { name, opening } = field;
    const isFilter = view.filters.includes(field);
    const chosen = isFilter ? filterMember(field) : field.chosen;
    if (chosen) params.set(`at.${name}`, chosen.name);
    if (isFilter) continue;
    if (opening.depth !== USUAL_DEPTH) params.set(`depth.${name}`, String(opening.depth));
    for (const [total, open] of opening.exceptions) params.append(`${open ? 'open' : 'shut'}.${name}`, total);
  }
  if (view.chart) params.set('chart', view.chart);
  if (view.hideEmpty) params.set('empty', 'hide');
  return params;
}

/**
 * Where a filter stands. Unless chosen that is the first root, or, since a difference such as
 * actual less budget makes a poor first sight, the first term of one.
 * @param {Field} field
 */
export function filterMember({ chosen, hierarchy }) {
  const root = hierarchy.roots.find((member) => !member.textual) ?? hierarchy.roots[0];
  return chosen ?? (root.weights.some((weight) => weight < 0) ? root.children[0] : root);
}

/**
 * @param {View} view
 * @param {Field} field
 * @param {Zone} zone
 * @param {Field} [before] Without it, the field goes last.
 */
export function moveField(view, field, zone, before) {
  if (field === before) return;
  // An axis of only the filter's element would hide what the move is meant to show.
  if (view.filters.includes(field) && zone !== 'filters') field.chosen = undefined;
  for (const list of [view.rows, view.columns, view.filters]) {
    if (list.includes(field)) list.splice(list.indexOf(field), 1);
  }
  view[zone].splice(before ? view[zone].indexOf(before) : Infinity, 0, field);
  view.filters.sort((one, other) => one.place - other.place);
}
