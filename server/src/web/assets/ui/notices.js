/** @file Short messages in a corner, and errors in words. */

import { h } from './dom.js';
import { icon } from './icons.js';

const SHOWN_MS = 7000;
const tray = h('div', { class: 'notices', 'aria-live': 'polite' });

/** @param {unknown} error */
export function inWords(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} text
 * @param {{label: string, run: () => unknown}} [action]
 */
export function notify(text, action) {
  const run = () => {
    notice.remove();
    return action?.run();
  };
  const notice = show('status', text, action && h('button', { onclick: run }, action.label));
  setTimeout(() => notice.remove(), SHOWN_MS);
}

/**
 * It stays until it is dismissed, or another error takes its place.
 * @param {unknown} error
 */
export function reportError(error) {
  show('alert', inWords(error));
}

/** Notices are about the page that was on show. */
export function clearNotices() {
  tray.replaceChildren();
}

/**
 * An error in the place of what could not be shown.
 * @param {unknown} error
 */
export function problem(error) {
  return h('p', { class: 'problem', role: 'alert' }, inWords(error));
}

/**
 * @param {'status' | 'alert'} role
 * @param {string} text
 * @param {HTMLElement} [button]
 */
function show(role, text, button) {
  const dismiss = h('button', { 'aria-label': 'Dismiss', onclick: () => notice.remove() }, icon('close'));
  /** @type {HTMLElement} */
  const notice = h('div', { class: 'notice', role }, h('span', {}, text), button, dismiss);
  if (!tray.isConnected) {
    tray.replaceChildren();
    document.body.append(tray);
  }
  tray.querySelector(`[role=${role}]`)?.remove();
  tray.append(notice);
  return notice;
}
