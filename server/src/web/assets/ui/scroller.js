/**
 * @file Scrolling over more items than a page could hold.
 *
 * A spacer gives the scroll bars their length, while a window that stays in place is redrawn with
 * the items in sight.
 */

import { clamp, h } from './dom.js';

/** @import { Props } from './dom.js' */

/** Browsers cap an element's size. Beyond this, a pixel of scrolling passes more than one of content. */
const LONGEST_SPACER = 8_000_000;

/** One direction of scrolling, over items of equal size. */
export class Track {
  count = 0;
  /** The pixels of one item. */
  size = 1;
  /** The pixels at the start that headers cover. */
  fixed = 0;
  #port;
  #scroll;
  #client;
  #pace;

  /**
   * @param {HTMLElement} port
   * @param {'scrollTop' | 'scrollLeft'} scroll
   * @param {'clientHeight' | 'clientWidth'} client
   * @param {number} pace The pixels of scrolling that pass an item. Unlike its size, it never changes.
   */
  constructor(port, scroll, client, pace) {
    this.#pace = pace;
    this.#port = port;
    this.#scroll = scroll;
    this.#client = client;
  }

  /** How many whole items are in sight. */
  get fitting() {
    return Math.max(1, Math.floor((this.#port[this.#client] - this.fixed) / this.size));
  }

  get first() {
    return clamp(Math.round(this.#port[this.#scroll] / this.#step), 0, this.#beyond);
  }

  /** The item after the last that is at least partly in sight. */
  get end() {
    return Math.min(this.count, this.first + this.fitting + 1);
  }

  /** @param {number} index */
  shows(index) {
    return index >= this.first && index < this.first + this.fitting;
  }

  /** The pixels by which it can be scrolled. */
  get reach() {
    return this.#beyond * this.#step;
  }

  get #beyond() {
    return Math.max(0, this.count - this.fitting);
  }

  get #step() {
    return Math.min(this.#pace, LONGEST_SPACER / this.#beyond);
  }

  /**
   * Scrolls to an item, and tells whether it had to.
   * @param {number} index
   */
  reveal(index) {
    const first = clamp(this.first, index - this.fitting + 1, index);
    if (index < 0 || first === this.first) return false;
    this.#port[this.#scroll] = first * this.#step;
    return true;
  }
}

export class Scroller {
  /** Holds what is in sight. */
  window = h('div', { class: 'scroller-window', role: 'presentation' });
  #spacer = h('div', { class: 'scroller-spacer', role: 'presentation' }, this.window);

  /**
   * @param {Props} props
   * @param {() => void} draw
   */
  constructor(props, draw) {
    this.element = h('div', { ...props, tabindex: 0, onscroll: draw }, this.#spacer);
    this.element.classList.add('scroller');
    this.down = new Track(this.element, 'scrollTop', 'clientHeight', 30);
    this.across = new Track(this.element, 'scrollLeft', 'clientWidth', 100);
    new ResizeObserver(() => requestAnimationFrame(draw)).observe(this.element);
  }

  /** Fits the scroll bars to the tracks. */
  layOut() {
    const { style } = this.#spacer;
    style.height = `calc(100% + ${this.down.reach}px)`;
    style.width = `calc(100% + ${this.across.reach}px)`;
    this.window.style.height = `${this.element.clientHeight}px`;
    this.window.style.width = `${this.element.clientWidth}px`;
  }
}
