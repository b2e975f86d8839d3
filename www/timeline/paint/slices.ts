// Slices and instants. A row is written as one line of pixels and stretched to its height.
import { formatDuration } from '../../../client/format.ts';
import type { Blocks } from '../../../pkg/tideroot.js';
import { cssColor, textColorOn } from '../../ui/colors.ts';
import type { Picture } from '../feed.ts';
import { type Item, type Pane, ROW_HEIGHT, rowsTop, rowTop } from '../layout.ts';
import { pixel, pixelCanvas } from './pixels.ts';
import { fitted, type Scene } from './scene.ts';

export const MIN_LABELLED_WIDTH = 24;
export const LABEL_INSET = 3;
/** Narrower slices get no gap after them. */
const MIN_PARTED_WIDTH = 3;
/** More instants than this on a row are drawn as ticks. */
const MAX_DIAMONDS = 150;
export const DIAMOND_RADIUS = 5;
/** An unfinished slice fades out over this width. */
const FADE_WIDTH = 48;
const DIMMED_ALPHA = 0x38;
const DIMMED_RGB = 0x8892a0;

/** The blocks of one row, where they are drawn. */
interface Row {
  blocks: Blocks;
  first: number;
  end: number;
  top: number;
  height: number;
  instants: boolean;
  estimated: boolean;
  dimmed: boolean;
}

/** The rows of a track that lie in its pane, or within `margin` of it. */
export function rowsInView(item: Item, pane: Pane, margin = 0): [first: number, end: number] {
  const rowAt = (y: number) => (y - rowsTop(item)) / item.rowHeight;
  const first = Math.min(item.rows, Math.max(0, Math.floor(rowAt(pane.top - margin))));
  return [first, Math.max(first, Math.min(item.rows, Math.ceil(rowAt(pane.bottom + margin))))];
}

export function paintSlices(scene: Scene, pane: Pane): void {
  const { picture, tracks } = scene;
  if (!picture) return;
  const rows: Row[] = [];
  for (const item of pane.items().filter((item) => item.rows > 0)) {
    const estimated = tracks.kind(item.track) === 'samples';
    const height = item.rowHeight === ROW_HEIGHT ? ROW_HEIGHT - 1 : item.rowHeight;
    for (let [row, endRow] = rowsInView(item, pane); row < endRow; row++) {
      const instants = row === 0 && tracks.hasInstants(item.track);
      for (const blocks of [picture.view.blocks, picture.view.hits]) {
        if (!blocks) continue;
        const [first, end] = picture.row(blocks, tracks.id(item.track), row);
        const dimmed = Boolean(picture.view.hits) && blocks !== picture.view.hits;
        if (first < end) rows.push({ blocks, first, end, top: rowTop(item, row), height, instants, estimated, dimmed });
      }
    }
  }
  const hasDiamonds = (row: Row) => row.instants && row.end - row.first <= MAX_DIAMONDS && row.height > ROW_HEIGHT / 2;
  // Hits go over the labels of what is dimmed.
  for (const layer of [rows.filter((row) => row.dimmed), rows.filter((row) => !row.dimmed)]) {
    const bars = layer.filter((row) => !hasDiamonds(row));
    paintBars(scene, picture, bars);
    for (const row of bars) if (row.height === ROW_HEIGHT - 1) paintLabels(scene, picture, row);
    for (const row of layer.filter(hasDiamonds)) paintDiamonds(scene, picture, row);
  }
}

const rgbOf = ({ colorBy }: Scene, { labels }: Picture, blocks: Blocks, index: number) =>
  labels.get(blocks.labels[index] ?? 0)?.rgb(colorBy) ?? DIMMED_RGB;

function writeLines(scene: Scene, picture: Picture, rows: Row[], pixels: Int32Array): void {
  const { scale, axis, theme } = scene;
  const width = pixels.length / rows.length;
  const [fromNs, pixelsPerNs] = [axis.span.fromNs, axis.pixelsPerNs * scale];
  const [thinnest, opaque] = [Math.max(1, Math.round(scale)), Math.round(255 * theme.sliceOpacity)];
  for (const [line, { blocks, first, end, dimmed }] of rows.entries()) {
    const offset = line * width;
    const alpha = dimmed ? DIMMED_ALPHA : opaque;
    // A lone hit must catch the eye.
    const least = blocks === picture.view.hits ? 2 * thinnest : thinnest;
    for (let index = first; index < end; index++) {
      const startX = Math.round(((blocks.startNs[index] ?? 0) - fromNs) * pixelsPerNs);
      const endX = Math.round(((blocks.endNs[index] ?? 0) - fromNs) * pixelsPerNs);
      if (endX < 0 || startX > width) continue;
      const left = Math.max(0, Math.min(startX, width - least));
      const parted = endX - startX > MIN_PARTED_WIDTH * scale;
      const right = Math.min(width, parted ? endX - 1 : Math.max(endX, left + least));
      const rgb = dimmed ? DIMMED_RGB : rgbOf(scene, picture, blocks, index);
      const color = pixel(rgb, alpha, parted ? 1 : theme.thinShade);
      for (let x = left; x < right; x++) pixels[offset + x] = color;
      if (!blocks.unfinished[index] || !parted) continue;
      const fade = Math.min(FADE_WIDTH * scale, (endX - startX) / 2);
      for (let x = Math.max(left, Math.ceil(endX - fade)); x < right; x++) {
        pixels[offset + x] = pixel(rgb, (alpha * (endX - x)) / fade);
      }
    }
  }
}

function paintBars(scene: Scene, picture: Picture, rows: Row[]): void {
  if (rows.length === 0) return;
  const { pen, scale, axis } = scene;
  const width = Math.round(axis.width * scale);
  const canvas = pixelCanvas(width, rows.length, (pixels) => writeLines(scene, picture, rows, pixels));
  pen.imageSmoothingEnabled = false;
  const sharp = (y: number) => Math.round(y * scale) / scale;
  for (const [line, { top, height, instants }] of rows.entries()) {
    const y = sharp(instants ? top + height / 4 : top);
    pen.drawImage(canvas, 0, line, width, 1, 0, y, width / scale, sharp(top + height * (instants ? 0.75 : 1)) - y);
  }
}

function paintLabels(scene: Scene, picture: Picture, { blocks, first, end, top, estimated, dimmed }: Row): void {
  const { pen, axis, theme } = scene;
  pen.font = estimated ? `italic ${theme.font}` : theme.font;
  const middle = top + ROW_HEIGHT / 2;
  // While a file loads, runs lie over each other; their labels should not.
  let freeFrom = 0;
  for (let index = first; index < end; index++) {
    const left = Math.max(0, axis.x(blocks.startNs[index] ?? 0));
    const right = Math.min(axis.width, axis.x(blocks.endNs[index] ?? 0));
    const label =
      right - left >= MIN_LABELLED_WIDTH && left >= freeFrom && picture.labels.get(blocks.labels[index] ?? 0);
    if (!label) continue;
    freeFrom = right - 1;
    const room = right - left - 2 * LABEL_INSET;
    const [name, width] = fitted(scene, label.name, room);
    pen.fillStyle = dimmed ? theme.muted : textColorOn(label.rgb(scene.colorBy));
    pen.fillText(name, left + LABEL_INSET, middle);
    if (room - width < 64) continue;
    const duration = `${estimated ? '~' : ''}${formatDuration(blocks.longestNs[index] ?? 0)}`;
    pen.globalAlpha = 0.68;
    pen.fillText(blocks.unfinished[index] ? 'unfinished' : duration, left + LABEL_INSET + width + 7, middle);
    pen.globalAlpha = 1;
  }
  pen.font = theme.font;
}

export function traceDiamond(pen: CanvasRenderingContext2D, x: number, y: number, radius: number): void {
  pen.beginPath();
  pen.moveTo(x, y - radius);
  pen.lineTo(x + radius, y);
  pen.lineTo(x, y + radius);
  pen.lineTo(x - radius, y);
  pen.closePath();
}

function paintDiamonds(scene: Scene, picture: Picture, { blocks, first, end, top, height, dimmed }: Row): void {
  const { pen, axis, theme } = scene;
  const middle = top + height / 2;
  for (let index = first; index < end; index++) {
    const x = axis.nearX(blocks.startNs[index] ?? 0);
    pen.globalAlpha = dimmed ? DIMMED_ALPHA / 255 : 1;
    pen.fillStyle = cssColor(dimmed ? DIMMED_RGB : rgbOf(scene, picture, blocks, index));
    traceDiamond(pen, x, middle, DIAMOND_RADIUS);
    pen.fill();
    pen.globalAlpha = 1;
    const room = (index + 1 < end ? axis.nearX(blocks.startNs[index + 1] ?? 0) : axis.width) - x - 4 * DIAMOND_RADIUS;
    if (x < 0 || room < 2 * MIN_LABELLED_WIDTH || dimmed) continue;
    pen.fillStyle = theme.muted;
    const name = picture.labels.get(blocks.labels[index] ?? 0)?.name ?? '';
    pen.fillText(fitted(scene, name, room)[0], x + DIAMOND_RADIUS + 3, middle + 0.5);
  }
}
