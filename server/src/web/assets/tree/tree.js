/** @file A searchable tree of elements, of which only the lines in sight are drawn. */

import { ancestors } from '../palo/hierarchy.js';
import { clamp, classes, fill, h, range } from '../ui/dom.js';
import { counted, factor } from '../ui/format.js';
import { icon } from '../ui/icons.js';
import { reportError } from '../ui/notices.js';
import { searchBox } from '../ui/parts.js';
import { Scroller } from '../ui/scroller.js';
import { openTo, outline, placeOfParent } from './outline.js';

/** @import { Hierarchy, Member } from '../palo/hierarchy.js' */
/** @import { Line } from './outline.js' */

const LINE_HEIGHT = 30;
const TYPE_MARKS = { numeric: '#', text: 'T', consolidated: 'Σ' };

/** @param {Member} member */
export function typeMark({ type }) {
  return h('span', { class: `mark ${type}`, title: type, 'aria-hidden': true }, TYPE_MARKS[type]);
}

/** @param {number} weight */
export function weightTag(weight) {
  return h('span', { class: classes('tag weight', weight < 0 && 'negative'), title: 'Weight' }, `× ${factor(weight)}`);
}

export class Tree {
  /** @type {Hierarchy | undefined} */
  #hierarchy;
  /** @type {Line[]} */
  #lines = [];
  #opening = openTo(1);
  #cursor = 0;
  #events;
  #scroller;
  #found = h('span', { class: 'found', role: 'status' });
  #search = h('input', {
    type: 'search',
    placeholder: 'Search elements',
    'aria-label': 'Search elements',
    oninput: () => this.#list(0),
    onkeydown: (event) => /^(Arrow(Up|Down)|Page|Enter)/.test(event.key) && this.#press(event),
  });

  /**
   * @param {string} label
   * @param {{onMove?: (member: Member | undefined) => unknown, onChoose?: (member: Member) => unknown}} events
   */
  constructor(label, events) {
    this.#events = events;
    this.#scroller = new Scroller({ class: 'tree', role: 'tree', 'aria-label': label }, () => this.#draw());
    this.#scroller.down.size = LINE_HEIGHT;
    this.#scroller.element.addEventListener('keydown', (event) => this.#press(event));
    const bar = h('div', { class: 'tree-bar' }, searchBox(this.#search), this.#found);
    this.element = h('div', { class: 'tree-box' }, bar, this.#scroller.element);
  }

  /** @returns {Member | undefined} */
  get current() {
    return this.#lines[this.#cursor]?.member;
  }

  get #wanted() {
    return this.#search.value.trim();
  }

  /** @param {Hierarchy} hierarchy */
  show(hierarchy) {
    if (hierarchy === this.#hierarchy) return;
    this.#hierarchy = hierarchy;
    this.#list(this.#cursor);
  }

  /** @param {number} depth */
  openTo(depth) {
    this.#opening = openTo(depth);
    this.#search.value = '';
    this.#list(0);
  }

  /**
   * Opens the way to an element, and moves there.
   * @param {Member} member
   */
  reveal(member) {
    for (const parent of ancestors(member)) this.#opening.exceptions.set(parent.name, true);
    this.#search.value = '';
    this.#list(member);
  }

  focus() {
    this.#scroller.element.focus();
  }

  /** @param {number | Member} cursor */
  #list(cursor) {
    if (!this.#hierarchy) return;
    try {
      this.#lines = this.#wanted
        ? this.#hierarchy.search(this.#wanted).map((member) => ({ member, depth: 0, weight: 1, open: false }))
        : outline(this.#hierarchy.roots, this.#opening);
    } catch (error) {
      this.#opening = openTo(0);
      reportError(error);
    }
    this.#found.textContent = this.#wanted && counted(this.#lines.length, 'match', 'matches');
    this.#scroller.down.count = this.#lines.length;
    this.#scroller.layOut();
    this.#move(typeof cursor === 'number' ? cursor : this.#lines.findIndex((line) => line.member === cursor));
  }

  /** @param {number} place */
  #move(place) {
    this.#cursor = clamp(place, 0, this.#lines.length - 1);
    this.#scroller.down.reveal(this.#cursor);
    this.#draw();
    this.#events.onMove?.(this.current);
  }

  /** @param {number} place */
  #toggle(place) {
    const { member, open } = this.#lines[place];
    if (this.#wanted) return this.reveal(member);
    this.#opening.exceptions.set(member.name, !open);
    this.#list(place);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const [at, page] = [this.#cursor, this.#scroller.down.fitting];
    const line = this.#lines[at];
    if (!line || event.altKey || event.metaKey) return;
    const { onChoose } = this.#events;
    /** @type {Record<string, (() => unknown) | undefined>} */
    const actions = {
      ArrowDown: () => this.#move(at + 1),
      ArrowUp: () => this.#move(at - 1),
      PageDown: () => this.#move(at + page),
      PageUp: () => this.#move(at - page),
      Home: () => this.#move(0),
      End: () => this.#move(Infinity),
      ArrowRight: () => (line.open ? this.#move(at + 1) : this.#toggle(at)),
      ArrowLeft: () => (line.open ? this.#toggle(at) : this.#move(placeOfParent(this.#lines, at))),
      ' ': () => this.#toggle(at),
      Enter: () => (onChoose ? onChoose(line.member) : (this.#toggle(at), this.focus())),
    };
    const action = actions[event.key];
    if (action) {
      event.preventDefault();
      action();
    } else if (event.key.length === 1 && !event.ctrlKey) {
      this.#search.focus();
    }
  }

  #draw() {
    const { down, window, element } = this.#scroller;
    this.#scroller.layOut();
    const lines = range(down.first, down.end).map((place) => this.#drawLine(place));
    const nothing = this.#wanted ? 'No element has that in its name.' : 'There are no elements.';
    fill(window, lines.length ? lines : this.#hierarchy && h('p', { class: 'hint' }, nothing));
    for (const owner of [element, this.#search]) owner.setAttribute('aria-activedescendant', `line-${this.#cursor}`);
  }

  /** @param {number} place */
  #drawLine(place) {
    const { member, depth, weight, open } = this.#lines[place];
    const opens = member.children.length > 0 && !this.#wanted;
    const { onChoose } = this.#events;
    /** @param {MouseEvent} event */
    const click = (event) => {
      if (event.target instanceof Element && event.target.closest('.twisty')) this.#toggle(place);
      else if (onChoose) onChoose(member);
      else if (event.detail === 2) this.#toggle(place);
      else this.#move(place);
    };
    return h(
      'div',
      {
        id: `line-${place}`,
        class: 'line',
        role: 'treeitem',
        'aria-level': depth + 1,
        'aria-expanded': opens ? open : undefined,
        'aria-selected': place === this.#cursor,
        '--depth': Math.min(depth, 16),
        onclick: click,
      },
      !this.#wanted && h('span', { class: opens ? 'twisty' : 'no-twisty' }, opens && icon('chevron')),
      typeMark(member),
      h('span', { class: 'name' }, member.name),
      weight !== 1 && weightTag(weight),
      member.parents.length > 1 && h('span', { class: 'tag shared' }, counted(member.parents.length, 'parent')),
      h('span', { class: 'aside' }, this.#aside(member)),
    );
  }

  /** @param {Member} member */
  #aside(member) {
    if (this.#wanted)
      return ancestors(member)
        .slice(0, 3)
        .reverse()
        .map((parent) => parent.name)
        .join(' › ');
    return member.children.length > 0 && counted(member.children.length, 'child', 'children');
  }
}
