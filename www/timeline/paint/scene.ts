// What every painter is given, and the text drawing that they share.
import { THREAD_STATES } from '../../state/timeline.ts';
import type { Axis } from '../axis.ts';
import type { Picture } from '../feed.ts';
import type { ColorBy } from '../texts.ts';
import type { Tracks } from '../tracks.ts';

const THEME_PARTS = [
  'background',
  'band',
  'line',
  'grid',
  'text',
  'muted',
  'accent',
  'alarm',
  'caution',
  'mark',
  'chart',
] as const;

export type Theme = Record<(typeof THEME_PARTS)[number], string> & {
  font: string;
  chartRgb: number;
  /** In the order of `THREAD_STATES`. */
  stateRgbs: number[];
  sliceOpacity: number;
  /** The brightness of slices too thin for a gap: a lone one stays visible, and a crowd differs from one wide slice. */
  thinShade: number;
};

/** From the `--timeline-…` properties of `timeline.css`. */
export function readTheme(element: HTMLElement): Theme {
  const probe = element.appendChild(document.createElement('span'));
  const style = getComputedStyle(probe);
  const colors = THEME_PARTS.map((part) => {
    probe.style.color = `var(--timeline-${part})`;
    return [part, style.color];
  });
  const font = `11px ${style.fontFamily}`;
  const [sliceOpacity, thinShade] = ['slice-opacity', 'thin-shade'].map((name) =>
    Number(style.getPropertyValue(`--timeline-${name}`)),
  );
  const rgbOf = (property: string) => {
    probe.style.color = `var(--${property})`;
    return (style.color.match(/\d+/g) ?? []).reduce((rgb, part) => (rgb << 8) | Number(part), 0);
  };
  const [chartRgb, stateRgbs] = [rgbOf('timeline-chart'), THREAD_STATES.map(({ state }) => rgbOf(state))];
  probe.remove();
  return { ...Object.fromEntries(colors), font, chartRgb, stateRgbs, sliceOpacity, thinShade };
}

export interface Scene {
  /** Scaled to CSS pixels. */
  pen: CanvasRenderingContext2D;
  /** Device pixels in a CSS pixel. */
  scale: number;
  theme: Theme;
  axis: Axis;
  tracks: Tracks;
  picture: Picture | undefined;
  colorBy: ColorBy;
}

export interface Strip {
  top: number;
  height: number;
}

/** Fills whole device pixels, so that lines are sharp. */
export function fillSharp({ pen, scale }: Scene, x: number, y: number, width: number, height: number): void {
  const [left, top] = [Math.round(x * scale), Math.round(y * scale)];
  const [right, bottom] = [Math.round((x + width) * scale), Math.round((y + height) * scale)];
  pen.fillRect(left / scale, top / scale, Math.max(right - left, 1) / scale, Math.max(bottom - top, 1) / scale);
}

export function clipped({ pen, axis }: Scene, { top, height }: Strip, paint: () => void): void {
  pen.save();
  pen.beginPath();
  pen.rect(0, top, axis.width, height);
  pen.clip();
  paint();
  pen.restore();
}

/** The canvas has one font size, and measuring each label anew would cost more than drawing it. */
const widthByCharacter = new Map<string, number>();

/** As much of `text` as fits in `room`, and its width. */
export function fitted({ pen }: Scene, text: string, room: number): [text: string, width: number] {
  const widthOf = (character: string) => {
    const width = widthByCharacter.get(character) ?? pen.measureText(character).width;
    widthByCharacter.set(character, width);
    return width;
  };
  const ellipsis = widthOf('…');
  let [width, kept] = [0, 0];
  for (const character of text) {
    width += widthOf(character);
    if (width > room) return [kept > 1 ? `${text.slice(0, kept)}…` : '', room];
    if (width + ellipsis <= room) kept += character.length;
  }
  return [text, width];
}
