/** @file A database's cubes and dimensions, with their sizes. */

import { fill, h } from '../ui/dom.js';
import { compact, counted, percent, rounded } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { blank, button, heading, table } from '../ui/parts.js';
import { link } from '../ui/route.js';

/** @import { Contents, Cube, Dimension } from '../palo/catalog.js' */
/** @import { Page } from './shell.js' */

/** @returns {Page} */
export function databasePage() {
  const element = h('div', { class: 'page scrolls' });
  let everything = false;

  /** @param {Contents} database */
  function draw(database) {
    if (!database.name) {
      const command = h('code', {}, 'palomino serve --demo');
      return fill(
        element,
        blank(
          'No database yet',
          'One that you create will appear here at once. For one to play with, run ',
          command,
          '.',
        ),
      );
    }
    /** @param {Cube | Dimension} object */
    const shown = ({ normal }) => normal || everything || !database.normal;
    const [cubes, dimensions] = [database.cubes.filter(shown), database.dimensions.filter(shown)];
    const toggle = () => {
      everything = !everything;
      draw(database);
    };
    const sizes = `${counted(cubes.length, 'cube')} · ${counted(dimensions.length, 'dimension')}`;
    const system =
      database.normal && button(undefined, 'System objects', { 'aria-pressed': everything, onclick: toggle });
    fill(
      element,
      h('header', {}, heading(database.name, sizes, system)),
      h('h3', {}, 'Cubes'),
      cubes.length
        ? h(
            'div',
            { class: 'cards' },
            cubes.map((cube) => cubeCard(database, cube)),
          )
        : none(),
      h('h3', {}, 'Dimensions'),
      dimensions.length ? h('div', { class: 'card' }, dimensionTable(database, dimensions, cubes)) : none(),
    );
  }
  return { element, load: async (database) => draw(database) };
}

const none = () => h('p', { class: 'hint' }, 'None yet.');

/**
 * @param {Contents} database
 * @param {Cube} cube
 */
function cubeCard(database, { name, dimensions, filled, size }) {
  const href = link('cube', { database: database.name, cube: name });
  const names = dimensions.map((id) => database.dimensions.find((dimension) => dimension.id === id)?.name);
  return h(
    'a',
    { class: 'card cube-card', href, 'data-key': href },
    h('h2', {}, icon('cube'), h('span', { class: 'name' }, name)),
    h('p', {}, h('strong', {}, rounded(filled)), filled === 1 ? ' filled cell' : ' filled cells'),
    h(
      'p',
      { class: 'hint' },
      size > 0 ? `${percent(filled / size)} of ${compact(size)} possible` : 'A dimension is empty',
    ),
    h(
      'div',
      { class: 'tags' },
      names.map((text) => text && h('span', { class: 'tag' }, text)),
    ),
  );
}

/**
 * @param {Contents} database
 * @param {Dimension[]} dimensions
 * @param {Cube[]} cubes
 */
function dimensionTable(database, dimensions, cubes) {
  const rows = dimensions.map(({ id, name, size, levels, attributes }) => {
    const href = link('dimension', { database: database.name, dimension: name });
    const attributeCount = database.dimensions.find((other) => other.id === attributes?.dimension)?.size;
    const users = cubes.filter((cube) => cube.dimensions.includes(id)).map((cube) => cube.name);
    const counts = [size, levels, attributeCount].map((count) => (count ? rounded(count) : '–'));
    return [h('a', { href, 'data-key': href }, name), ...counts, users.join(', ') || '–'];
  });
  return table(['Name', '>Elements', '>Levels', '>Attributes', 'In cubes'], rows);
}
