/** @file The way to every database, cube and dimension. */

import { session } from '../palo/session.js';
import { read } from '../palo/wire.js';
import { h } from '../ui/dom.js';
import { compact } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { iconButton } from '../ui/parts.js';
import { link } from '../ui/route.js';

/** @import { Contents, Cube, Database, Dimension } from '../palo/catalog.js' */
/** @import { IconName } from '../ui/icons.js' */
/** @import { Route } from '../ui/route.js' */

/**
 * @param {Database[]} databases
 * @param {Contents} database
 * @param {Route} route
 * @param {boolean} admin
 */
export function sidebar(databases, database, { page, params }, admin) {
  /**
   * @param {'cube' | 'dimension'} kind
   * @param {Cube | Dimension} object
   * @param {number} size
   */
  const object = (kind, { name, normal }, size) => {
    const current = page === kind && params.get(kind) === name;
    const address = link(kind, { database: database.name, [kind]: name });
    return (normal || current || !database.normal) && entry(kind, name, address, current, compact(size));
  };
  const overview = page === '' || page === 'database';
  const databaseEntries = databases.map(({ id, name, loaded }) =>
    entry(
      'database',
      name,
      link('database', { database: name }),
      id === database.id && (overview || 'within'),
      loaded ? '' : 'unloaded',
    ),
  );
  return [
    h(
      'a',
      { class: 'brand', href: link(''), 'data-key': 'home' },
      h('img', { src: '/browser/icon.svg', alt: '' }),
      'Palomino',
    ),
    h(
      'div',
      { class: 'groups' },
      group('Databases', databaseEntries),
      group(
        'Cubes',
        database.cubes.map((cube) => object('cube', cube, cube.filled)),
      ),
      group(
        'Dimensions',
        database.dimensions.map((dimension) => object('dimension', dimension, dimension.size)),
      ),
      admin &&
        group('Server', [
          entry('pulse', 'Requests', link('requests'), page === 'requests'),
          entry('camera', 'Snapshots', link('snapshots'), page === 'snapshots'),
        ]),
    ),
    h('footer', {}, h('span', { class: 'name' }, session.user), iconButton('logout', 'Log out', { onclick: logOut })),
  ];
}

/**
 * @param {string} title
 * @param {(HTMLElement | false)[]} entries
 */
function group(title, entries) {
  return entries.some(Boolean) && h('section', {}, h('h3', {}, title), entries);
}

/**
 * @param {IconName} picture
 * @param {string} name
 * @param {string} href
 * @param {boolean | 'within'} current
 * @param {string} [aside]
 */
function entry(picture, name, href, current, aside) {
  const props = {
    href,
    title: name,
    'data-key': href,
    'aria-current': current === 'within' ? 'location' : current && 'page',
  };
  return h('a', props, icon(picture), h('span', { class: 'name' }, name), h('span', { class: 'aside' }, aside));
}

async function logOut() {
  // With the server gone or the session over, there is nothing left to end but our own part.
  await read('/server/logout').catch(() => {});
  session.end({ expired: false });
}
