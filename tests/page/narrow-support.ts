// Finds what a user of a small window could not read or reach.

/** Runs in the page, and answers a line for each fault. With a dialog open, it looks only at that. */
export function layoutFaults() {
  /** The least that WCAG 2.2 asks of a target. */
  const TARGET_PX = 24;
  const LEAST_ROWS = 2;
  const NAME_COLUMN_PX = 120;
  /** They come and go with a scroll position of their own, or are as large as the data makes them. */
  const FOLLOWS_DATA = 'tbody *, .track-names *, .markers *, .bars *, .crowded *';

  const root = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document.body;
  const shown = (selector) =>
    [...root.querySelectorAll(selector)].filter((element) => element.checkVisibility({ visibilityProperty: true }));
  const nameOf = (element) => element.ariaLabel || element.textContent.slice(0, 40) || element.outerHTML.slice(0, 60);
  const faults = [];

  function isCutOff(element, [overflow, from, to], windowEnd) {
    let box = element.getBoundingClientRect();
    for (let outer = element; outer.parentElement && !outer.matches('dialog'); ) {
      outer = outer.parentElement;
      const [kind, bounds] = [getComputedStyle(outer)[overflow], outer.getBoundingClientRect()];
      if (kind === 'auto' || kind === 'scroll') box = bounds;
      else if (kind !== 'visible' && (box[from] < bounds[from] - 1 || box[to] > bounds[to] + 1)) return true;
    }
    return box[from] < -1 || box[to] > windowEnd + 1;
  }

  function isCovered(element) {
    const scrolled = [];
    for (let outer = element; outer; outer = outer.parentElement)
      scrolled.push([outer, outer.scrollLeft, outer.scrollTop]);
    element.scrollIntoView({ block: 'center', inline: 'center' });
    const { x, y, width, height } = element.getClientRects()[0];
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    for (const [outer, left, top] of scrolled) outer.scrollTo(left, top);
    return !element.contains(hit);
  }

  for (const element of shown('button, select, input, textarea, summary, h1, h2, h3, p, dd, code')) {
    const { width, height } = element.getBoundingClientRect();
    if (element.matches(FOLLOWS_DATA) || element.closest('.unseen')) continue;
    const isControl = element.matches('button, select, input, textarea, summary');
    if (!isControl && !element.textContent) continue;
    const target = (element.closest('label') ?? element).getBoundingClientRect();
    const isSmall = Math.min(target.width, target.height) < TARGET_PX && !element.matches('.link, th *');
    if (isCutOff(element, ['overflowX', 'left', 'right'], innerWidth)) faults.push(`off the side: ${nameOf(element)}`);
    else if (width < 8 || height < 8) faults.push(`squeezed: ${nameOf(element)}`);
    else if (!isControl) continue;
    else if (isCutOff(element, ['overflowY', 'top', 'bottom'], innerHeight)) faults.push(`cut off: ${nameOf(element)}`);
    else if (isCovered(element)) faults.push(`covered: ${nameOf(element)}`);
    else if (isSmall && matchMedia('(pointer: coarse)').matches) faults.push(`too small to touch: ${nameOf(element)}`);
  }
  for (const heading of shown('[role$=grid] th:not([style*=width])')) {
    if (heading.offsetWidth < NAME_COLUMN_PX)
      faults.push(`${heading.offsetWidth} px for the column ${nameOf(heading)}`);
  }
  for (const table of shown('.table-scroll:has(tbody tr)')) {
    const rows = table.clientHeight / table.querySelector('tbody tr').offsetHeight - 1;
    if (rows < LEAST_ROWS) faults.push(`no room for the rows of ${nameOf(table.querySelector('table'))}`);
  }
  for (const page of [document.documentElement, root, ...shown('.welcome')]) {
    if (page.scrollWidth > page.clientWidth + 1) faults.push(`scrolls sideways: ${page.className || page.tagName}`);
  }
  return faults;
}

/** Waits until the panels have their answers. */
export const settled = (page) =>
  page.evaluate(async () => {
    for (let quiet = 0; quiet < 3; ) {
      await new Promise(requestAnimationFrame);
      quiet = document.querySelector('[aria-busy=true], progress') ? 0 : quiet + 1;
    }
  });
