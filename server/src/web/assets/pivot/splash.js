/** @file Writing to a total: the choice of mode, and the engine's preview of what would change. */

import { previewWrite, writeCell } from '../palo/cells.js';
import { openDialog } from '../ui/dialogs.js';
import { fill, h } from '../ui/dom.js';
import { counted, exact, factor, hasFraction, parseNumber, rounded } from '../ui/format.js';
import { latest } from '../ui/latest.js';
import { notify, problem } from '../ui/notices.js';
import { button, table } from '../ui/parts.js';

/** @import { Path, Preview, Spread, Write } from '../palo/cells.js' */
/** @import { Sheet } from './sheet.js' */

const MODES = [
  { label: 'Set the total', hint: 'Keeps the proportions', splash: 1, add: 0 },
  { label: 'Add to the total', hint: 'Shared in proportion', splash: 1, add: 1 },
  { label: 'Set each cell', hint: 'Every base cell gets it', splash: 3, add: 0 },
  { label: 'Add to each cell', hint: 'Every base cell gains it', splash: 2, add: 0 },
];

/** A preview makes the whole write on a copy, so it waits for a pause in the typing. */
const PAUSE_MS = 150;

/**
 * @param {Sheet} sheet
 * @param {Path} path
 * @param {object} start
 * @param {string} start.typed
 * @param {boolean} start.selected Whether further typing replaces that.
 * @param {boolean} start.ruled Whether a rule gives the total its value.
 * @param {() => void} onWritten
 */
export function openSplash(sheet, path, { typed, selected, ruled }, onWritten) {
  const input = h('input', { value: typed, inputmode: 'decimal', autocomplete: 'off' });
  const radios = MODES.map((_, at) => h('input', { type: 'radio', name: 'mode', checked: at === 0 }));
  const result = h('div', { class: 'preview' });
  const confirm = h('button', { class: 'button primary', disabled: true }, 'Splash');
  /**
   * The write whose preview is on show. No other can be confirmed.
   * @type {{write: Write, outcome: Preview} | undefined}
   */
  let previewed;
  let [timer, edits] = [0, 0];

  const preview = latest(async () => {
    const edit = edits;
    try {
      const { splash, add } = MODES[radios.findIndex((radio) => radio.checked)];
      if (!input.value.trim()) throw new Error('Type a number to see what would change.');
      const write = { value: parseNumber(input.value), splash, add };
      const outcome = await previewWrite(sheet.cube, path, write);
      if (edit !== edits) return;
      offer({ write, outcome });
    } catch (error) {
      if (edit === edits) offer(undefined, error);
    }
  });

  /**
   * @param {typeof previewed} next
   * @param {unknown} [error]
   */
  function offer(next, error) {
    fill(result, error !== undefined && problem(error), next && describe(sheet, path, next.outcome));
    previewed = next?.outcome.changed ? next : undefined;
    result.ariaBusy = 'false';
    confirm.disabled = !previewed;
    confirm.textContent = previewed ? `Change ${counted(previewed.outcome.changed, 'cell')}` : 'Splash';
  }

  function oninput() {
    edits += 1;
    previewed = undefined;
    confirm.disabled = true;
    result.ariaBusy = 'true';
    clearTimeout(timer);
    timer = setTimeout(preview, PAUSE_MS);
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (!previewed) return;
    const [{ write, outcome }, edit] = [previewed, edits];
    previewed = undefined;
    try {
      const now = await previewWrite(sheet.cube, path, write);
      if (edit !== edits || !dialog.open) return;
      if (JSON.stringify(now) !== JSON.stringify(outcome)) {
        return offer({ write, outcome: now }, 'The cells have changed since the preview. Look again, and confirm.');
      }
      await writeCell(sheet.cube, path, write);
      dialog.close();
      notify(`Changed ${counted(outcome.changed, 'base cell')}.`);
      onWritten();
    } catch (error) {
      offer(undefined, error);
    }
  }

  const modes = MODES.map(({ label, hint, splash, add }, at) =>
    h(
      'label',
      { title: `In Palo’s terms: splash=${splash}, add=${add}` },
      radios[at],
      h('strong', {}, label),
      h('span', {}, hint),
    ),
  );
  const form = h(
    'form',
    { oninput, onsubmit },
    h('h2', {}, 'Splash a total'),
    h(
      'div',
      { class: 'tags' },
      path.map((member) => h('span', { class: 'tag' }, member.name)),
    ),
    ruled &&
      h(
        'p',
        { class: 'caution' },
        'A rule gives this total its value. A splash changes only the numbers stored under it.',
      ),
    h('label', { class: 'amount' }, 'Value', input),
    h('div', { class: 'modes', role: 'radiogroup', 'aria-label': 'Splash mode' }, modes),
    result,
    h('footer', {}, button(undefined, 'Cancel', { onclick: () => dialog.close() }), confirm),
  );
  const dialog = openDialog('Splash a total', 'modal splash', form);
  input.setSelectionRange(selected ? 0 : typed.length, typed.length);
  oninput();
}

/**
 * @param {Sheet} sheet
 * @param {Path} path
 * @param {Preview} preview
 */
function describe({ fields }, path, { spread, changed, cells }) {
  if (changed === 0) return [h('p', { role: 'status' }, 'No cell would change.')];
  const varying = fields.filter(({ place }) => path[place].type === 'consolidated');
  const decimals = cells.some((cell) => hasFraction(cell.old ?? 0) || hasFraction(cell.new ?? 0));
  /** @param {number | null} value */
  const amount = (value) => (value === null ? '–' : h('span', { title: exact(value) }, rounded(value, decimals)));
  const rows = cells.map((cell) => {
    const change = (cell.new ?? 0) - (cell.old ?? 0);
    return [
      ...varying.map(({ place, hierarchy }) => hierarchy.byId.get(cell.path[place])?.name),
      amount(cell.old),
      amount(cell.new),
      h('span', { class: change < 0 ? 'fall' : 'rise' }, change > 0 && '+', rounded(change, decimals)),
    ];
  });
  const list = table([...varying.map(({ name }) => ` ${name}`), '>Now', '>After', '>Change'], rows);
  const count = h('strong', {}, `${counted(changed, 'base cell')} will change. `);
  return [
    h(
      'p',
      { role: 'status' },
      count,
      spread && reason(spread),
      changed > cells.length && ` The first ${cells.length} are listed.`,
    ),
    h('div', { class: 'card', tabindex: 0, role: 'region', 'aria-label': 'Cells that will change' }, list),
  ];
}

/** @param {Spread} spread */
function reason(spread) {
  switch (spread.kind) {
    case 'scale':
      return `The stored cells add up to ${rounded(spread.sum)}, so each is multiplied by ${factor(spread.goal / spread.sum)} to reach ${rounded(spread.goal)}.`;
    case 'evenly':
      return `They add up to nothing now, so ${rounded(spread.goal)} is shared evenly over weights that sum to ${factor(spread.weight)}.`;
    case 'set':
      return `Each is set to ${exact(spread.value)}, whatever its weight.`;
    case 'add':
      return `Each gains ${exact(spread.value)}, whatever its weight.`;
    case 'empty':
      return 'Zero empties them.';
    case 'nothing':
      return '';
  }
}
