// Finds the controls on a screen, works them as a user would, and reads the screen back. It knows no panel.
import { expect } from './support.ts';

/** Runs in the page. Controls of one kind in one list, such as its rows, count as one. */
function controlsOnScreen() {
  const ITEM = 'tr, li, [role=option], [role=treeitem], .track-name, .link-row, figure';
  const CONTROL = `button, input, select, textarea, [contenteditable=true], summary, hr[tabindex], canvas, tbody tr, .twisty:has(*), .column-grip,
    [role=link], [role=option], [role=treeitem], [role=slider], [role=scrollbar], [role=button], [role=row]`;
  const top = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document.body;
  const scrolls = (element) =>
    element.scrollHeight > element.clientHeight + 30 && /auto|scroll/.test(getComputedStyle(element).overflowY);
  const kindOf = (element) => {
    if (!element.matches(CONTROL)) return scrolls(element) && element.tagName !== 'DIALOG' ? 'scroll' : undefined;
    if (element.matches(':disabled, [readonly], [type=file], [aria-pressed=true]:is(fieldset *)')) return undefined;
    if (element.matches('textarea, [contenteditable], input:not([type=checkbox], [type=radio], [type=range])'))
      return 'text';
    if (element.matches('hr, .column-grip, [role=scrollbar], [role=slider], [type=range]')) return 'drag';
    return { SELECT: 'select', CANVAS: 'canvas' }[element.tagName] ?? 'click';
  };
  const found = new Map();
  for (const element of top.querySelectorAll('*')) {
    const kind = kindOf(element);
    if (!kind) continue;
    const { left, top, width, height } = element.getBoundingClientRect();
    const [x, y] = [left + Math.min(width / 2, 60), top + Math.min(height / 2, 60)];
    if (!element.contains(document.elementFromPoint(x, y))) continue;
    const labelled = element.matches('.column-grip')
      ? null
      : (element.parentElement.closest('[aria-label]') ?? element.querySelector('[aria-label]'));
    const own = element.ariaLabel ?? element.labels?.[0]?.textContent;
    const words =
      (element.closest(ITEM) ? own?.split(' ')[0] : (own ?? (kind === 'click' && element.textContent))) || '';
    const name = element.matches('[role=link], [role=treeitem], h2 *')
      ? ''
      : element.closest('.menu')
        ? words.split(' ').slice(0, 2).join(' ')
        : words;
    const place = element.matches('hr')
      ? element.ariaOrientation
      : element.matches('tr')
        ? ''
        : (element.classList[0] ?? '');
    const id = [labelled?.ariaLabel, element.role ?? element.localName, place, name]
      .join(' / ')
      .replace(/[\d,.]+/g, '#');
    // The second of a list, since the first is often chosen already.
    const count = (found.get(id)?.count ?? 0) + 1;
    if (count <= 2)
      found.set(id, { id, kind, x, y, box: { left, top, width, height }, isScrolled: element.scrollTop > 0, count });
  }
  return [...found.values()].flatMap((control) =>
    control.kind === 'canvas'
      ? ['point', 'sweep', 'zoom', 'wheel', 'menu'].map((kind) => ({ ...control, kind, id: `${control.id} ${kind}` }))
      : control,
  );
}

export const controlsOf = (page) => page.evaluate(controlsOnScreen);

async function dragBy({ mouse }, x, y, by) {
  await mouse.move(x, y);
  await mouse.down();
  await mouse.move(x + by, y + by / 2, { steps: 2 });
  await mouse.up();
}

export async function work(page, { kind, x, y, box, isScrolled }) {
  const { mouse, keyboard } = page;
  const inside = [box.left + box.width * 0.4, box.top + Math.min(box.height * 0.5, 130)];
  if (kind === 'click') await mouse.click(x, y);
  else if (kind === 'drag') await dragBy(page, x, y, 24);
  else if (kind === 'sweep') await dragBy(page, ...inside, 200);
  else if (kind === 'point' || kind === 'menu')
    await mouse.click(...inside, { button: kind === 'menu' ? 'right' : 'left' });
  else if (kind === 'text') {
    await mouse.click(x, y);
    await keyboard.type('e');
    await keyboard.press('Enter');
  } else if (kind === 'select') {
    const select = await page.evaluateHandle(([x, y]) => document.elementFromPoint(x, y), [x, y]);
    await select.selectOption({ index: await select.evaluate((it) => (it.selectedIndex + 1) % it.length) });
  } else {
    await mouse.move(...(kind === 'scroll' ? [x, y] : inside));
    if (kind === 'zoom') await keyboard.down('Control');
    // The browser scrolls some frames after the wheel has turned.
    const scrolled = await page.evaluateHandle(() => [
      new Promise((done) => addEventListener('scrollend', done, { capture: true, once: true })),
    ]);
    await mouse.wheel(0, kind === 'zoom' ? -100 : isScrolled ? -66 : 66);
    if (kind === 'scroll')
      await scrolled.evaluate(([ended]) =>
        Promise.race([ended, new Promise((done) => setTimeout(done, 2000))]).then(() => undefined),
      );
    if (kind === 'zoom') await keyboard.up('Control');
  }
}

/** Runs in the page. Some questions show no sign while they wait, as those that a link asks before it is followed. */
function countQuestions() {
  const { postMessage, terminate } = Worker.prototype;
  const unanswered = new Map();
  Object.assign(window, { unanswered });
  const forget = ({ data }) => unanswered.delete(data?.id);
  Worker.prototype.postMessage = function (...message) {
    if (message[0]?.path?.[0] === 'ask') unanswered.set(message[0].id, this);
    this.addEventListener('message', forget);
    postMessage.apply(this, message);
  };
  Worker.prototype.terminate = function () {
    for (const [id, worker] of unanswered) if (worker === this) unanswered.delete(id);
    terminate.call(this);
  };
}

export const watchQuestions = (page) =>
  Promise.all([page.addInitScript(countQuestions), page.evaluate(countQuestions)]);

/** Until nothing has been under way for a few frames. */
export const settled = (page) =>
  page.evaluate(async () => {
    const BUSY = 'html:not([data-state=ready]), progress, [aria-busy=true]';
    const isBusy = () => window.unanswered?.size > 0 || document.querySelector(BUSY);
    for (let calm = 0; calm < 3; calm = isBusy() ? 0 : calm + 1) await new Promise(requestAnimationFrame);
  });

/** Runs in the page: every text, value, state and picture, with where it is. */
function screenLines() {
  const STATES = ['pressed', 'selected', 'expanded', 'checked', 'sort', 'current', 'valuenow'];
  const sumOf = (canvas) => {
    if (canvas.width * canvas.height === 0) return 0;
    const pixels = new Uint32Array(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    return pixels.reduce((sum, pixel) => (Math.imul(sum, 31) + pixel) | 0, 0);
  };
  return [...document.querySelectorAll('header *, main *')].flatMap((element) => {
    if (element.closest('dialog, [role=tooltip], svg') || !element.checkVisibility()) return [];
    const facts = [
      ...[...element.childNodes].flatMap((node) => (node.nodeType === Node.TEXT_NODE ? node.data.trim() : [])),
      ...STATES.flatMap((name) =>
        element.hasAttribute(`aria-${name}`) ? `${name}=${element.getAttribute(`aria-${name}`)}` : [],
      ),
      element.matches('input, select, textarea') && `${element.ariaLabel}=${element.value} ${element.checked ?? ''}`,
      element.matches('canvas') && `picture ${sumOf(element)}`,
    ].filter(Boolean);
    // A report's header has a plain logo in place of the button.
    const { x, y } = element.closest('header') ? { x: 0, y: 0 } : element.getBoundingClientRect();
    return facts.length > 0 ? `${element.localName} ${facts.join(' ')} at ${Math.round(x)},${Math.round(y)}` : [];
  });
}

/** Runs in the page. */
async function linkInDialog() {
  [...document.querySelectorAll('header button')]
    .find((button) => (button.ariaLabel ?? button.textContent) === 'Share')
    .click();
  const box = () => document.querySelector('dialog input[aria-label=Link]');
  while (!box()?.value.includes('#')) await new Promise(requestAnimationFrame);
  const { value } = box();
  box().closest('dialog').close();
  while (box()) await new Promise(requestAnimationFrame);
  return value;
}

/** Without what the pointer and the focus add, which are not the sender's to pass on. */
export async function copiedLink(page) {
  await page.mouse.move(0, 0);
  await settled(page);
  const link = await page.evaluate(linkInDialog);
  await page.evaluate(() => document.activeElement.blur());
  return link;
}

/** Each takes a few frames. A link is followed a moment after the address has changed. */
const MOST_ATTEMPTS = 20;

const only = (who, own, others) =>
  own
    .filter((line) => !others.includes(line))
    .slice(0, 4)
    .map((line) => `${who}: ${line}`);

/** What only one of the two shows, once they have had time to agree. */
export async function differences(sender, reader) {
  for (let attempt = 1; ; attempt++) {
    const [sent, read] = await Promise.all(
      [sender, reader].map((page) => settled(page).then(() => page.evaluate(screenLines))),
    );
    expect(sent.length).toBeGreaterThan(10);
    const lines = [...only('sender', sent, read), ...only('reader', read, sent)];
    if (lines.length === 0 || attempt === MOST_ATTEMPTS) return lines;
  }
}
