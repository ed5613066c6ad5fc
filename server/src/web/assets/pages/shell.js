/** @file The frame around the pages. It follows the address, and reloads when the server's data changes. */

import { contentsOf, listDatabases, named, serverState } from '../palo/catalog.js';
import { forgetHierarchies } from '../palo/hierarchy.js';
import { fill, h } from '../ui/dom.js';
import { latest } from '../ui/latest.js';
import { clearNotices, inWords } from '../ui/notices.js';
import { blank } from '../ui/parts.js';
import { currentRoute, link } from '../ui/route.js';
import { cubePage } from './cube.js';
import { databasePage } from './database.js';
import { dimensionPage } from './dimension.js';
import { requestsPage } from './requests.js';
import { sidebar } from './sidebar.js';
import { snapshotsPage } from './snapshots.js';

/** @import { Contents } from '../palo/catalog.js' */

/**
 * @typedef {object} Page
 * @property {HTMLElement} element
 * @property {(database: Contents, params: URLSearchParams) => Promise<void>} load
 *   Called at first, and again whenever the address or the data has changed.
 * @property {() => Promise<void>} [tick] Called every second or so.
 * @property {() => void} [focus] Puts the focus where work starts.
 */

/** @type {Map<string, (reload: () => Promise<void>) => Page>} */
const PAGES = new Map([
  ['cube', cubePage],
  ['dimension', dimensionPage],
  ['requests', requestsPage],
  ['snapshots', snapshotsPage],
]);

/** @type {Contents} */
const NO_DATABASE = { id: -1, name: '', normal: true, loaded: true, cubes: [], dimensions: [] };
const POLL_MS = 1000;

/** @param {AbortSignal} signal Ends it. */
export function startShell(signal) {
  const nav = h('nav', { class: 'sidebar', 'aria-label': 'Server' });
  const main = h('main', { tabindex: -1 });
  const offline = h('p', { class: 'offline', role: 'alert', hidden: true });
  /** @type {{key: string, page: Page} | undefined} */
  let shown;
  let database = NO_DATABASE;
  let state = { admin: false, rights: '', version: '' };

  const reload = latest(async () => {
    const [address, route] = [location.hash, currentRoute()];
    const [wanted, subject] = [route.params.get('database'), route.params.get(route.page)];
    const key = JSON.stringify([route.page, wanted, subject]);
    const fresh = shown?.key !== key;
    main.ariaBusy = String(fresh);
    try {
      const { rights } = state;
      state = await serverState();
      if (state.rights !== rights) forgetHierarchies();
      const databases = await listDatabases();
      try {
        const usual =
          databases.find(({ id }) => id === database.id) ?? databases.find((one) => one.normal && one.loaded);
        const chosen = wanted ? named(databases, 'database', wanted) : usual;
        database = chosen ? await contentsOf(chosen) : NO_DATABASE;
      } finally {
        fill(nav, sidebar(databases, database, route, state.admin));
      }
      if (location.hash !== address) return void reload();
      if (fresh || !shown) {
        shown = { key, page: (PAGES.get(route.page) ?? databasePage)(reload) };
        clearNotices();
        fill(main, shown.page.element);
        (shown.page.focus ?? (() => main.focus()))();
      }
      await shown.page.load(database, route.params);
      if (signal.aborted) return;
      document.title = `${main.querySelector('h1')?.textContent ?? 'Welcome'} · Palomino`;
    } catch (error) {
      shown = undefined;
      if (!nav.hasChildNodes()) fill(nav, sidebar([], NO_DATABASE, route, state.admin));
      fill(main, blank('This cannot be shown', inWords(error), ' ', h('a', { href: link('') }, 'Go to the start')));
    } finally {
      main.ariaBusy = 'false';
    }
  });

  async function poll() {
    if (signal.aborted) return;
    try {
      if (!document.hidden)
        await ((await serverState()).version !== state.version || !offline.hidden ? reload() : shown?.page.tick?.());
      offline.hidden = true;
    } catch (error) {
      offline.textContent = inWords(error);
      offline.hidden = false;
    }
    setTimeout(poll, POLL_MS);
  }

  addEventListener('hashchange', reload, { signal });
  reload().then(() => setTimeout(poll, POLL_MS));
  return h('div', { class: 'shell' }, nav, h('div', { class: 'stage' }, offline, main));
}
