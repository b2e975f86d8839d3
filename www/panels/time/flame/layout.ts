// Where a flame graph's boxes lie, and how they are drawn.
import { printable } from '../../../../client/printable.ts';
import type { ProfileBox } from '../../../../pkg/tideroot.js';
import { colorOfName, cssColor, textColorOn } from '../../../ui/colors.ts';
import { splitQualified } from '../qualified.ts';

/** Of samples or of slices. In a comparison its width is that of both sides together. */
export type Box = ProfileBox;

export interface Flame {
  boxes: Box[];
  focused: number;
}

export const ROW_HEIGHT = 18;
const TEXT_PADDING = 4;
const NARROWEST_LABELLED = 24;
const DIMMED_ALPHA = 0.25;
const ANCESTOR_ALPHA = 0.55;

export const nameOf = ({ name, depth }: Box) => (depth === 0 ? 'All' : printable(name));

/** A box's left edge and width, as shares of the graph's width. */
export function spanOf({ boxes, focused }: Flame, box: Box): [left: number, width: number] {
  const whole = boxes[focused]?.width || 1;
  return box.depth <= focused ? [0, 1] : [box.offset / whole, box.width / whole];
}

export function boxAt(flame: Flame, share: number, depth: number): number {
  return flame.boxes.findIndex((box) => {
    if (box.depth !== depth) return false;
    const [left, width] = spanOf(flame, box);
    return share >= left && share < left + width;
  });
}

/** The steps from the first row down to a box. */
export function pathTo({ boxes }: Flame, index: number): Box['step'][] {
  const path: Box['step'][] = [];
  for (let box = boxes[index]; box && box.depth > 0; box = boxes[box.parent]) path.push(box.step);
  return path.reverse();
}

/** Where an arrow key leads. Boxes come row by row from the left, so a neighbour on the row is one in the list. */
export function stepFrom({ boxes }: Flame, index: number, key: string): number {
  const box = boxes[index];
  const beside = index + (key === 'ArrowLeft' ? -1 : 1);
  if (key === 'ArrowUp') return box?.parent ?? 0;
  if (key !== 'ArrowDown') return boxes[beside]?.depth === box?.depth ? beside : index;
  const widestChild = boxes.findIndex((child) => child.depth > 0 && child.parent === index);
  return widestChild < 0 ? index : widestChild;
}

function fitted(context: CanvasRenderingContext2D, text: string, room: number): string {
  const width = context.measureText(text).width;
  if (width <= room) return text;
  const [qualifier, rest] = splitQualified(text);
  if (qualifier) return fitted(context, rest, room);
  let kept = Math.floor((text.length * room) / width);
  while (kept > 0 && context.measureText(`${text.slice(0, kept)}…`).width > room) kept -= Math.ceil(kept / 16);
  return kept > 0 ? `${text.slice(0, kept)}…` : '';
}

/** Of a comparison: unchanged, all new, and all gone. Dark labels can be read on each, and on any mix of them. */
export const CHANGE_RGBS = { same: 0xd5dadf, more: 0xf2705b, less: 0x5aa2e6 };

function changeColor(total: number, base: number): string {
  const change = (total - base) / (Math.max(Math.abs(total), Math.abs(base)) || 1);
  // The root lifts a change of a tenth, which matters in a wide box, to a third of the full colour.
  const strength = Math.sqrt(Math.min(1, Math.abs(change)));
  const channel = (shift: number) => {
    const [from = 0, to = 0] = [CHANGE_RGBS.same, CHANGE_RGBS[change > 0 ? 'more' : 'less']].map(
      (rgb) => (rgb >> shift) & 0xff,
    );
    return Math.round(from + (to - from) * strength) << shift;
  };
  return cssColor(channel(16) | channel(8) | channel(0));
}

function colorsOf(box: Box, style: CSSStyleDeclaration): { fill: string; text: string } {
  if (box.base !== null) return { fill: changeColor(box.total, box.base), text: textColorOn(CHANGE_RGBS.same) };
  const isNeutral = box.depth === 0 || box.merged > 0;
  return isNeutral ? { fill: style.getPropertyValue('--line'), text: style.color } : colorOfName(box.name);
}

export interface Picture {
  flame: Flame;
  width: number;
  height: number;
  scrollTop: number;
  /** Whether the boxes that a search has not found are dimmed. */
  isSearched: boolean;
  outlined: number;
}

export function paintFlame(canvas: HTMLCanvasElement, picture: Picture): void {
  const { flame, width, height, scrollTop, isSearched, outlined } = picture;
  const context = canvas.getContext('2d');
  if (!context) return;
  const style = getComputedStyle(canvas);
  [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `11.5px ${style.fontFamily}`;
  context.textBaseline = 'middle';
  context.strokeStyle = style.color;
  context.lineWidth = 2;
  for (const [index, box] of flame.boxes.entries()) {
    const top = box.depth * ROW_HEIGHT - scrollTop;
    if (top <= -ROW_HEIGHT || top >= height) continue;
    const [left, length] = spanOf(flame, box).map((share) => share * width) as [number, number];
    const isDimmed = isSearched && !box.found;
    const isFaint = isDimmed || index < flame.focused;
    const colors = colorsOf(box, style);
    context.globalAlpha = isDimmed ? DIMMED_ALPHA : isFaint ? ANCESTOR_ALPHA : 1;
    context.fillStyle = colors.fill;
    context.fillRect(left, top, length > 3 ? length - 1 : length, ROW_HEIGHT - 1);
    context.globalAlpha = 1;
    if (index === outlined) context.strokeRect(left + 1, top + 1, Math.max(0, length - 3), ROW_HEIGHT - 3);
    if (length < NARROWEST_LABELLED) continue;
    context.fillStyle = isFaint ? style.color : colors.text;
    context.fillText(
      fitted(context, nameOf(box), length - 2 * TEXT_PADDING),
      left + TEXT_PADDING,
      top + ROW_HEIGHT / 2,
    );
  }
}
