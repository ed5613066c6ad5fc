/** @file All that is known of one element. */

import { readCells } from '../palo/cells.js';
import { hierarchyOf } from '../palo/hierarchy.js';
import { h } from '../ui/dom.js';
import { counted, exact } from '../ui/format.js';
import { problem } from '../ui/notices.js';
import { facts } from '../ui/parts.js';
import { typeMark, weightTag } from './tree.js';

/** @import { Contents, Dimension } from '../palo/catalog.js' */
/** @import { Member } from '../palo/hierarchy.js' */

const LISTED_RELATIVES = 12;
const TYPES = { numeric: 'Numeric', text: 'Text', consolidated: 'Consolidated' };

/**
 * @param {Contents} database
 * @param {Dimension} dimension
 * @param {Member} member
 * @param {(member: Member) => void} goTo
 */
export async function elementDetails(database, dimension, member, goTo) {
  /**
   * @param {string} title
   * @param {Member[]} members
   * @param {(relative: Member, place: number) => number} weightOf
   */
  const relatives = (title, members, weightOf) => {
    if (members.length === 0) return [];
    const entries = members.slice(0, LISTED_RELATIVES).map((relative, place) => {
      const name = h('span', { class: 'name' }, relative.name);
      const props = { class: 'relative', onclick: () => goTo(relative) };
      return h('button', props, typeMark(relative), name, weightTag(weightOf(relative, place)));
    });
    const more = members.length - entries.length;
    return [h('h3', {}, title), ...entries, more > 0 && h('p', { class: 'hint' }, `and ${counted(more, 'other')}`)];
  };
  const attributes = await attributesOf(database, dimension, member).catch(problem);
  return [
    h('h2', {}, member.name),
    facts([
      ['Type', TYPES[member.type] + (member.textual && member.type !== 'text' ? ', holds text' : '')],
      ['Level', String(member.level)],
      ['Position', String(member.position)],
      ['Id', String(member.id)],
    ]),
    ...(attributes ? [h('h3', {}, 'Attributes'), attributes] : []),
    ...relatives('Parents', member.parents, (parent) => parent.weights[parent.children.indexOf(member)]),
    ...relatives('Children', member.children, (_, place) => member.weights[place]),
  ];
}

/**
 * @param {Contents} database
 * @param {Dimension} dimension
 * @param {Member} member
 */
async function attributesOf(database, { attributes }, member) {
  const names = database.dimensions.find(({ id }) => id === attributes?.dimension);
  const cube = database.cubes.find(({ id }) => id === attributes?.cube);
  if (!names?.size || !cube) return undefined;
  const { members } = await hierarchyOf(names);
  const cells = await readCells(
    cube,
    members.map((attribute) => [attribute, member]),
  );
  const texts = cells.map(({ value, error }) => error?.short ?? (typeof value === 'number' ? exact(value) : value));
  return facts(members.map(({ name }, at) => [name, texts[at] ?? '–']));
}
