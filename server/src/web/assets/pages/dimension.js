/** @file A dimension as a tree, beside the details of one element. */

import { named } from '../palo/catalog.js';
import { hierarchyOf } from '../palo/hierarchy.js';
import { elementDetails } from '../tree/details.js';
import { Tree } from '../tree/tree.js';
import { fill, h } from '../ui/dom.js';
import { counted } from '../ui/format.js';
import { latest } from '../ui/latest.js';
import { button, heading } from '../ui/parts.js';

/** @import { Contents, Dimension } from '../palo/catalog.js' */
/** @import { Member } from '../palo/hierarchy.js' */
/** @import { Page } from './shell.js' */

/** @returns {Page} */
export function dimensionPage() {
  const header = h('header');
  const details = h('aside', { class: 'card panel', 'aria-label': 'Element' });
  /** @type {{database: Contents, dimension: Dimension} | undefined} */
  let loaded;

  /** @param {Member} member */
  const goTo = (member) => {
    tree.reveal(member);
    tree.focus();
  };
  const describe = latest(async (outdated) => {
    const content =
      loaded && tree.current && (await elementDetails(loaded.database, loaded.dimension, tree.current, goTo));
    if (!outdated()) fill(details, content);
  });
  /** @type {Tree} */
  const tree = new Tree('Elements', { onMove: describe });

  return {
    element: h(
      'div',
      { class: 'page' },
      header,
      h('div', { class: 'split' }, h('div', { class: 'card' }, tree.element), details),
    ),
    focus: () => tree.focus(),
    async load(database, params) {
      const dimension = named(database.dimensions, 'dimension', params.get('dimension'));
      const hierarchy = await hierarchyOf(dimension);
      const { members } = hierarchy;
      const shared = members.filter((member) => member.parents.length > 1).length;
      const sizes = [
        counted(members.length, 'element'),
        counted(members.filter((member) => member.type === 'consolidated').length, 'total'),
        counted(dimension.levels, 'level'),
        shared && `${counted(shared, 'element')} with several parents`,
      ];
      const actions = [
        button(undefined, 'Expand all', { onclick: () => tree.openTo(Infinity) }),
        button(undefined, 'Collapse all', { onclick: () => tree.openTo(0) }),
      ];
      fill(header, heading(dimension.name, sizes.filter(Boolean).join(' · '), ...actions));
      loaded = { database, dimension };
      tree.show(hierarchy);
      await describe();
    },
  };
}
