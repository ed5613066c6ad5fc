/** @file Dialogs and menus. All are modal `<dialog>`s, which keep the focus in and give it back. */

import { clamp, h } from './dom.js';

/** @import { Child } from './dom.js' */

const MARGIN = 8;

/**
 * @param {string} label
 * @param {string} look Its class.
 * @param {...Child} content
 */
export function openDialog(label, look, ...content) {
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { class: look, 'aria-label': label, onclose: () => dialog.remove() }, content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog under the control that opened it, which a click elsewhere closes.
 * @param {Element} anchor
 * @param {string} label
 * @param {...Child} content
 */
export function openPopup(anchor, label, ...content) {
  const dialog = openDialog(label, 'popup', ...content);
  const { left, bottom } = anchor.getBoundingClientRect();
  dialog.style.left = `${clamp(left, MARGIN, innerWidth - dialog.offsetWidth - MARGIN)}px`;
  dialog.style.top = `${clamp(bottom + 4, MARGIN, innerHeight - dialog.offsetHeight - MARGIN)}px`;
  dialog.addEventListener('click', (event) => event.target === dialog && dialog.close());
  return dialog;
}

/** @typedef {{label: string, run: () => unknown}} MenuItem */

/**
 * @param {Element} anchor
 * @param {string} label
 * @param {(MenuItem | false)[]} items
 */
export function openMenu(anchor, label, items) {
  const buttons = items.flatMap((item) => {
    if (!item) return [];
    const choose = () => {
      popup.close();
      return item.run();
    };
    return h('button', { role: 'menuitem', onclick: choose }, item.label);
  });
  /** @param {KeyboardEvent} event */
  const step = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    buttons.at((buttons.findIndex((button) => button === event.target) + by) % buttons.length)?.focus();
  };
  const popup = openPopup(anchor, label, h('div', { role: 'menu', onkeydown: step }, buttons));
}

/**
 * Asks before something that cannot be taken back.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, consequence, verb) {
  const dialog = openDialog(
    question,
    'modal',
    h('h2', {}, question),
    h('p', {}, consequence),
    h(
      'footer',
      {},
      h('button', { class: 'button', onclick: () => dialog.close() }, 'Cancel'),
      h('button', { class: 'button primary', onclick: () => dialog.close('yes') }, verb),
    ),
  );
  return new Promise((resolve) => dialog.addEventListener('close', () => resolve(dialog.returnValue === 'yes')));
}
