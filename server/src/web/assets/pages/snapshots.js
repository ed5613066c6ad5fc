/** @file Taking, restoring and deleting snapshots. */

import { deleteSnapshot, listSnapshots, restoreSnapshot, takeSnapshot } from '../palo/control.js';
import { confirmed } from '../ui/dialogs.js';
import { fill, h } from '../ui/dom.js';
import { rounded } from '../ui/format.js';
import { latest } from '../ui/latest.js';
import { notify } from '../ui/notices.js';
import { blank, button, heading, table } from '../ui/parts.js';

/** @import { Snapshot } from '../palo/control.js' */
/** @import { Page } from './shell.js' */

const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** @returns {Page} */
export function snapshotsPage() {
  const list = h('div', { class: 'card' });
  const input = h('input', { placeholder: 'Name', 'aria-label': 'Name of the snapshot', required: true });
  /** @type {Snapshot[] | undefined} */
  let snapshots;

  const refresh = latest(async () => {
    const now = (await listSnapshots()).sort((one, other) => other.time - one.time);
    if (JSON.stringify(now) === JSON.stringify(snapshots)) return;
    snapshots = now;
    const none = blank('No snapshots yet', 'Take one before you try something, and go back to it in an instant.');
    fill(list, now.length ? table(['Name', 'Taken', 'Databases', '>Filled cells', ''], now.map(row)) : none);
  });

  /** @param {SubmitEvent} event */
  async function take(event) {
    event.preventDefault();
    const name = input.value.trim();
    const exists = snapshots?.some((snapshot) => snapshot.name === name);
    if (
      exists &&
      !(await confirmed(`Replace “${name}”?`, 'The snapshot that has this name now will be lost.', 'Replace'))
    )
      return;
    await takeSnapshot(name);
    input.value = '';
    await refresh();
  }

  /** @param {Snapshot} snapshot */
  function row({ name, time, databases, cells }) {
    const restore = async () => {
      if (
        !(await confirmed(
          `Restore “${name}”?`,
          'Every change made since, in every database and by any user, will be lost.',
          'Restore',
        ))
      )
        return;
      await restoreSnapshot(name);
      notify(`Restored “${name}”.`);
    };
    const remove = async () => {
      if (!(await confirmed(`Delete “${name}”?`, 'The databases stay as they are.', 'Delete'))) return;
      await deleteSnapshot(name);
      await refresh();
      input.focus();
    };
    const actions = [
      button(undefined, 'Restore', { 'data-key': `restore ${name}`, onclick: restore }),
      button(undefined, 'Delete', { 'data-key': `delete ${name}`, onclick: remove }),
    ];
    return [
      h('strong', {}, name),
      calendar.format(time),
      databases.join(', '),
      rounded(cells),
      h('div', { class: 'actions' }, actions),
    ];
  }

  const form = h(
    'form',
    { onsubmit: take },
    input,
    button('camera', 'Take snapshot', { type: 'submit', class: 'button primary' }),
  );
  const header = h('header', {}, heading('Snapshots', 'States of all databases, kept until the server stops', form));
  return { element: h('div', { class: 'page scrolls' }, header, list), load: refresh, tick: refresh };
}
