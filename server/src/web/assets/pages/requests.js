/** @file The live request log, newest first, with errors and warnings about production. */

import { clearLog, readLog, readWarnings } from '../palo/control.js';
import { fill, h } from '../ui/dom.js';
import { counted, factor } from '../ui/format.js';
import { latest } from '../ui/latest.js';
import { blank, button, heading, searchBox } from '../ui/parts.js';

/** @import { LogEntry } from '../palo/control.js' */
/** @import { Page } from './shell.js' */

/** As many as the server keeps. */
const MOST_KEPT = 2048;
const MOST_SHOWN = 300;
const HARMS = { crash: 'Would crash Palo', 'wrong-data': 'Wrong data in Palo' };
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** @returns {Page} */
export function requestsPage() {
  const [header, cautions, list] = [h('header'), h('div', { class: 'cautions' }), h('div', { class: 'card log' })];
  const search = h('input', {
    type: 'search',
    placeholder: 'Search calls',
    'aria-label': 'Search calls',
    oninput: draw,
  });
  const searching = searchBox(search);
  /** @type {LogEntry[]} */
  let entries = [];
  /**
   * A row is built once, so that it stays open and focused while others arrive.
   * @type {WeakMap<LogEntry, HTMLElement>}
   */
  const rows = new WeakMap();
  let [after, paused, onlyProblems] = [0, false, false];

  const follow = latest(async () => {
    const [page, warnings] = await Promise.all([readLog(after), readWarnings()]);
    const kept = entries.filter(({ id }) => id > page.cleared && id <= page.next);
    if (header.hasChildNodes() && page.entries.length === 0 && kept.length === entries.length) return;
    entries = [...page.entries.reverse(), ...kept].slice(0, MOST_KEPT);
    after = page.next;
    fill(
      cautions,
      warnings.map(({ warning, count }) =>
        h(
          'p',
          { class: 'caution' },
          h('strong', {}, `${HARMS[warning.harm]}, ${counted(count, 'call')}: `),
          warning.message,
        ),
      ),
    );
    draw();
  });

  /** @param {() => unknown} flip */
  const toggle = (flip) => () => (flip(), draw());

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const matching = entries.filter(({ path, query, user, error, warning, dropped }) => {
      const text = [path, query, user, error?.code, error?.message].join(' ').toLowerCase();
      return (!onlyProblems || error || warning || dropped) && text.includes(wanted);
    });
    const failed = entries.filter(({ error }) => error).length;
    const counts = [paused ? 'Paused' : 'Live', counted(entries.length, 'call'), counted(failed, 'error')];
    if (matching.length > MOST_SHOWN) counts.push(`the latest ${MOST_SHOWN} are listed`);
    const actions = [
      button(undefined, 'Problems only', {
        'aria-pressed': onlyProblems,
        onclick: toggle(() => (onlyProblems = !onlyProblems)),
      }),
      button(undefined, 'Pause', { 'aria-pressed': paused, onclick: toggle(() => (paused = !paused)) }),
      button(undefined, 'Clear', { onclick: () => clearLog().then(follow) }),
    ];
    fill(header, heading('Requests', counts.join(' · '), ...actions));
    const shown = matching.slice(0, MOST_SHOWN).map((entry) => {
      if (!rows.has(entry)) rows.set(entry, row(entry));
      return rows.get(entry);
    });
    const none = entries.length
      ? blank('No call matches', 'Change the search, or show all calls.')
      : blank('No calls yet', 'Point a client at this server, and its calls appear here as they arrive.');
    fill(list, shown.length ? shown : none);
  }

  const tick = async () => (paused ? undefined : follow());
  return { element: h('div', { class: 'page' }, header, cautions, searching, list), load: tick, tick };
}

/** @param {LogEntry} entry */
function row({ id, time, microseconds, user, path, query, reply, error, warning, fault, dropped }) {
  return h(
    'details',
    {},
    h(
      'summary',
      { 'data-key': id },
      h('span', { class: 'aside' }, clock.format(time)),
      h('code', {}, path),
      h('span', { class: 'name hint' }, query),
      warning && h('span', { class: 'tag warned' }, HARMS[warning.harm]),
      fault !== null && h('span', { class: 'tag shared' }, dropped ? 'Dropped by a fault' : 'Fault'),
      error && h('span', { class: 'tag failed' }, `${error.code} ${error.description}`),
      h('span', { class: 'aside' }, user),
      h(
        'span',
        { class: 'aside took' },
        microseconds < 1000 ? `${microseconds} µs` : `${factor(Math.round(microseconds / 100) / 10)} ms`,
      ),
    ),
    h(
      'div',
      {},
      error && h('p', { class: 'problem' }, error.message),
      warning && h('p', { class: 'caution' }, warning.message),
      h('h3', {}, 'Request'),
      h('pre', {}, path, query && `?${query}`),
      reply && [h('h3', {}, 'Reply'), h('pre', {}, reply)],
    ),
  );
}
