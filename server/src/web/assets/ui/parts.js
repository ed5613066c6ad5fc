/** @file Pieces that several pages share. */

import { h } from './dom.js';
import { icon } from './icons.js';

/** @import { Child, Props } from './dom.js' */
/** @import { IconName } from './icons.js' */

/**
 * @param {string} title
 * @param {string} facts
 * @param {...Child} actions
 */
export function heading(title, facts, ...actions) {
  return [
    h('div', { class: 'titles' }, h('h1', {}, title), h('p', {}, facts)),
    h('div', { class: 'actions' }, actions),
  ];
}

/**
 * @param {IconName | undefined} name
 * @param {string} label
 * @param {Props} props
 */
export function button(name, label, props) {
  return h('button', { class: 'button', type: 'button', 'data-key': label, ...props }, name && icon(name), label);
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {Props} props
 */
export function iconButton(name, label, props) {
  return h(
    'button',
    { class: 'button bare', 'aria-label': label, title: label, 'data-key': label, ...props },
    icon(name),
  );
}

/**
 * @param {string[]} headers Those that start with `>` head columns of numbers.
 * @param {Child[][]} rows
 */
export function table(headers, rows) {
  const looks = headers.map((header) => ({ class: header.startsWith('>') ? 'number' : undefined }));
  return h(
    'table',
    {},
    h(
      'thead',
      {},
      h(
        'tr',
        {},
        headers.map((header, at) => h('th', looks[at], header.replace(/^>/, ''))),
      ),
    ),
    h(
      'tbody',
      {},
      rows.map((row) =>
        h(
          'tr',
          {},
          row.map((cell, at) => h('td', looks[at], cell)),
        ),
      ),
    ),
  );
}

/** @param {[string, Child][]} pairs */
export function facts(pairs) {
  return h(
    'dl',
    { class: 'facts' },
    pairs.flatMap(([term, value]) => [h('dt', {}, term), h('dd', {}, value)]),
  );
}

/**
 * @param {string} title
 * @param {...Child} advice
 */
export function blank(title, ...advice) {
  return h('div', { class: 'blank' }, h('h2', {}, title), h('p', {}, advice));
}

/** @param {HTMLInputElement} input */
export function searchBox(input) {
  return h('div', { class: 'search' }, icon('search'), input);
}
