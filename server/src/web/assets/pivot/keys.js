/** @file The list of the grid's keys. */

import { openDialog } from '../ui/dialogs.js';
import { h } from '../ui/dom.js';
import { button, facts } from '../ui/parts.js';

const KEYS = [
  ['Arrows, Page Up, Page Down', 'Move over cells and headers'],
  ['Ctrl + arrow', 'Go to the edge'],
  ['Space', 'Open or shut the total'],
  ['Shift + Space, Shift + click', 'Drill into the total'],
  ['Backspace', 'Drill up again'],
  ['Enter, F2, or just type', 'Edit the cell'],
  ['Enter, Tab, arrows', 'Save, and move on'],
  ['Escape', 'Cancel'],
  ['Delete', 'Empty the cell'],
  ['Ctrl + Z', 'Undo the last edit of a single cell'],
];

export function showKeys() {
  const close = button(undefined, 'Close', { onclick: () => dialog.close() });
  const list = facts(KEYS.map(([keys, effect]) => [keys, effect]));
  const dialog = openDialog('Keys', 'modal', h('h2', {}, 'Keys'), list, h('footer', {}, close));
}
