/** @file Line icons on a grid of 16. */

import { svg } from './dom.js';

const PATHS = {
  back: 'M13 8H3m4-4L3 8l4 4',
  bars: 'M3 13.5v-5m5 5v-11m5 11v-8',
  camera: 'M2 5h3l1-2h4l1 2h3v8H2zm6 1.8a2 2 0 1 0 0 4 2 2 0 0 0 0-4',
  chevron: 'm6 4 4 4-4 4',
  close: 'm4 4 8 8m0-8-8 8',
  cube: 'M8 1.8 13.5 5v6L8 14.2 2.5 11V5zM2.5 5 8 8l5.5-3M8 8v6',
  database: 'M3 4c0-2.5 10-2.5 10 0S3 6.5 3 4v8c0 2.5 10 2.5 10 0V4M3 8c0 2.5 10 2.5 10 0',
  dimension: 'M2.5 3h7M5 3v10h8.5M5 8h8.5',
  download: 'M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
  keyboard: 'M1.5 4h13v8h-13zM5 9.5h6M4.5 6.7h.01M8 6.7h.01m3.5 0h.01',
  line: 'm2 12 4-5 3 3 5-6',
  logout: 'M6 2.5H3v11h3M7 8h7m-3-3 3 3-3 3',
  more: 'm4.5 6.5 3.5 3.5 3.5-3.5',
  pulse: 'M1.5 8h3l2-5 3 10 2-5h3',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9m3.3 7.8L14 14',
  swap: 'M3 5.5h10L10.5 3M13 10.5H3L5.5 13',
  why: 'M2 3h12v10H2zm7.5 0v10',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const props = { class: `icon icon-${name}`, viewBox: '0 0 16 16', 'aria-hidden': true };
  return svg('svg', props, svg('path', { d: PATHS[name] }));
}
