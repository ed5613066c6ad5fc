/** @file The rows, columns and filters, between which dimensions are dragged or moved by menu. */

import { openTo } from '../tree/outline.js';
import { Tree } from '../tree/tree.js';
import { openMenu, openPopup } from '../ui/dialogs.js';
import { h } from '../ui/dom.js';
import { icon } from '../ui/icons.js';
import { iconButton } from '../ui/parts.js';
import { filterMember, moveField } from './view.js';

/** @import { Member } from '../palo/hierarchy.js' */
/** @import { Field, View, Zone } from './view.js' */
/** @typedef {(edit: (view: View, field: (known: Field) => Field) => unknown) => unknown} Change */

const TITLES = { rows: 'Rows', columns: 'Columns', filters: 'Filters' };
const DRAGGED = 'application/x-palomino-field';

/**
 * Shows only an element and what is under it, or, without one, the whole dimension.
 * @param {Field} field
 * @param {Member | undefined} member
 */
export function drillTo(field, member) {
  field.chosen = member && field.hierarchy.named(member.name);
  field.opening = openTo(1);
}

/**
 * @param {View} view
 * @param {Change} change
 */
export function shelves(view, change) {
  const swap = () => change((next) => ([next.rows, next.columns] = [next.columns, next.rows]));
  return [
    shelf(view, 'rows', change),
    iconButton('swap', 'Swap rows and columns', { onclick: swap }),
    shelf(view, 'columns', change),
    shelf(view, 'filters', change),
  ];
}

/**
 * @param {View} view
 * @param {Zone} zone
 * @param {Change} change
 */
function shelf(view, zone, change) {
  const chips = view[zone].map((field) => chip(view, zone, field, change));
  /** @param {DragEvent} event */
  const ondragover = (event) => {
    if (!event.dataTransfer?.types.includes(DRAGGED)) return;
    event.preventDefault();
    element.classList.add('target');
  };
  const ondragleave = () => element.classList.remove('target');
  /** @param {DragEvent} event */
  const ondrop = (event) => {
    event.preventDefault();
    ondragleave();
    const dragged = view.fields[Number(event.dataTransfer?.getData(DRAGGED))];
    const before = view[zone][chips.findIndex((one) => event.target instanceof Node && one.contains(event.target))];
    change((next, field) => moveField(next, field(dragged), zone, before && field(before)));
  };
  const props = { class: `shelf ${zone}`, role: 'group', 'aria-label': TITLES[zone], ondragover, ondragleave, ondrop };
  /** @type {HTMLElement} */
  const element = h(
    'div',
    props,
    h('h3', {}, TITLES[zone]),
    chips.length ? chips : h('span', { class: 'hint' }, 'Drop a dimension here'),
  );
  return element;
}

/**
 * @param {View} view
 * @param {Zone} zone
 * @param {Field} subject
 * @param {Change} change
 */
function chip(view, zone, subject, change) {
  const { name, place } = subject;
  const onAxis = zone !== 'filters';
  const chosen = onAxis ? subject.chosen : filterMember(subject);
  /** @param {(field: Field) => unknown} edit */
  const alter = (edit) => change((_, field) => edit(field(subject)));

  const pick = () => {
    /** @param {Member} member */
    const onChoose = (member) => {
      popup.close();
      return alter((field) => drillTo(field, member));
    };
    const tree = new Tree(name, { onChoose });
    const popup = openPopup(element, `Choose from ${name}`, h('div', { class: 'picker' }, tree.element));
    tree.show(subject.hierarchy);
    if (chosen) tree.reveal(chosen);
  };
  const menu = () => {
    const before = view[zone][view[zone].indexOf(subject) - 1];
    /** @param {Zone} to */
    const moveTo = (to) =>
      to !== zone && {
        label: `Move to ${to}`,
        run: () => change((next, field) => moveField(next, field(subject), to)),
      };
    openMenu(element, name, [
      moveTo('rows'),
      moveTo('columns'),
      moveTo('filters'),
      onAxis &&
        Boolean(before) && {
          label: `Move before ${before.name}`,
          run: () => change((next, field) => moveField(next, field(subject), zone, field(before))),
        },
      onAxis && { label: 'Expand all', run: () => alter((field) => (field.opening = openTo(Infinity))) },
      onAxis && { label: 'Collapse all', run: () => alter((field) => (field.opening = openTo(0))) },
      onAxis &&
        Boolean(chosen) && { label: 'Drill up', run: () => alter((field) => drillTo(field, chosen?.parents[0])) },
      onAxis &&
        Boolean(chosen) && { label: 'Show all elements', run: () => alter((field) => drillTo(field, undefined)) },
    ]);
  };
  /** @param {DragEvent} event */
  const ondragstart = (event) => event.dataTransfer?.setData(DRAGGED, String(place));

  /** @type {HTMLElement} */
  const element = h(
    'div',
    { class: 'chip', draggable: 'true', ondragstart },
    h(
      'button',
      { 'data-key': `pick ${place}`, 'aria-haspopup': 'dialog', title: 'Choose an element', onclick: pick },
      h('span', { class: chosen ? 'name dimension' : 'name' }, name),
      chosen && h('span', { class: 'name' }, chosen.name),
    ),
    h(
      'button',
      { 'data-key': `menu ${place}`, 'aria-haspopup': 'menu', 'aria-label': `Arrange ${name}`, onclick: menu },
      icon('more'),
    ),
  );
  return element;
}
