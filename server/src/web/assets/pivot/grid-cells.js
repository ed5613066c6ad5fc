/** @file How the grid's headers and cells look. */

import { kindOf } from '../palo/cells.js';
import { classes, h } from '../ui/dom.js';
import { exact, factor, rounded } from '../ui/format.js';
import { icon } from '../ui/icons.js';

/** @import { Cell, Path } from '../palo/cells.js' */
/** @import { Line } from '../tree/outline.js' */
/** @import { Props } from '../ui/dom.js' */

/**
 * @param {Cell | undefined} cell Nothing, while it is on its way.
 * @param {boolean} [decimals]
 */
export function cellText(cell, decimals) {
  if (!cell) return '';
  return cell.error?.short ?? (typeof cell.value === 'number' ? rounded(cell.value, decimals) : (cell.value ?? '–'));
}

/**
 * @param {Path} path
 * @param {Cell | undefined} cell
 * @param {boolean} decimals
 * @param {Props} props
 */
export function valueCell(path, cell, decimals, props) {
  const { value, error, rule } = cell ?? {};
  const look = classes(
    'cell',
    kindOf(path),
    rule && 'rule',
    error ? 'error' : value === undefined && 'empty',
    typeof value === 'string' && 'text',
    typeof value === 'number' && value < 0 && 'negative',
  );
  const title = error?.long ?? (typeof value === 'number' ? exact(value) : value);
  return h(
    'div',
    { ...props, role: 'gridcell', class: look, title },
    h('span', { class: 'name' }, cellText(cell, decimals)),
  );
}

/**
 * @param {'rowheader' | 'columnheader'} role
 * @param {Line | undefined} line Nothing, on an axis without dimensions.
 * @param {boolean} repeated Whether it continues the header before it.
 * @param {Props} props
 */
export function headerCell(role, line, repeated, props) {
  if (!line) return h('div', { ...props, role, class: 'head' }, 'Value');
  const { member, open, depth, weight } = line;
  const opens = member.children.length > 0;
  return h(
    'div',
    {
      ...props,
      role,
      class: classes('head', opens && 'opens', repeated && 'repeated'),
      title: weight === 1 ? member.name : `${member.name}, with weight ${factor(weight)}`,
      'aria-label': member.name,
      'aria-expanded': opens ? open : undefined,
      '--depth': Math.min(depth, 8),
    },
    h('span', { class: opens ? 'twisty' : 'no-twisty' }, opens && icon('chevron')),
    h('span', { class: 'name' }, member.name),
    weight !== 1 && h('span', { class: 'aside' }, `×${factor(weight)}`),
  );
}

export function legend() {
  const samples = [
    ['base', 'Base'],
    ['total', 'Total'],
    ['rule', 'Rule'],
    ['text', 'Text'],
    ['error', 'Error'],
    ['empty', '– Empty'],
  ];
  return h(
    'div',
    { class: 'legend', 'aria-hidden': true },
    samples.map(([look, label]) => h('span', { class: `cell ${look}` }, label)),
  );
}
