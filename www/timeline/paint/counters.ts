// A counter as steps or, if it moves steadily, as slopes, with each pixel's extremes so that spikes show at any zoom.
import { formatBytes, formatDuration } from '../../../client/format.ts';
import type { CounterView } from '../../../pkg/tideroot.js';
import { clamp } from '../axis.ts';
import { type Item, type Pane, TRACK_PADDING } from '../layout.ts';
import { pixel, pixelCanvas } from './pixels.ts';
import type { Scene } from './scene.ts';

export const formatPlain = new Intl.NumberFormat('en-US', {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
}).format;

export const formatValue = ({ unit }: CounterView, value: number) =>
  ({ plain: formatPlain, bytes: formatBytes, nanoseconds: formatDuration })[unit](value);

const AREA_ALPHA = 0x38;

/** The scale always includes zero. */
const scaleOf = ({ least, greatest }: CounterView) => [Math.min(0, least), Math.max(0, greatest)] as const;

/** On the slope from a bucket's last value to the next one's first. */
function valueAt({ timeNs, first, last }: CounterView, bucket: number, atNs: number): number {
  const [fromNs = 0, toNs = 0, from = 0, to = 0] = [
    timeNs[bucket],
    timeNs[bucket + 1],
    last[bucket],
    first[bucket + 1],
  ];
  return from + (to - from) * clamp((atNs - fromNs) / (toNs - fromNs || 1), 0, 1);
}

/** `pixels` are those of the whole pane. */
function writeCounter(scene: Scene, pane: Pane, item: Item, counter: CounterView, pixels: Int32Array): void {
  const { axis, scale, theme, tracks } = scene;
  const width = Math.round(axis.width * scale);
  const [height, thickness] = [pixels.length / width, Math.max(1, Math.round(scale))];
  const fill = (left: number, right: number, top: number, bottom: number, color: number) => {
    for (let y = Math.max(0, top); y < Math.min(height, bottom); y++) {
      for (let x = left; x < right; x++) pixels[y * width + x] = color;
    }
  };
  const [least, greatest] = scaleOf(counter);
  const [bottom, room] = [item.top - pane.top + item.height - TRACK_PADDING - 1, item.height - 2 * TRACK_PADDING - 2];
  // Halves keep the range of two extreme values finite.
  const y = (value = 0) =>
    Math.round((bottom - ((value / 2 - least / 2) / (greatest / 2 - least / 2 || 1)) * room) * scale);
  const x = (bucket: number) =>
    clamp(Math.round(axis.x(counter.timeNs[bucket] ?? tracks.list.durationNs) * scale), -thickness, width);
  const [line, area, zero] = [pixel(theme.chartRgb, 0xff), pixel(theme.chartRgb, AREA_ALPHA), y(0)];

  for (let bucket = 0; bucket < counter.timeNs.length; bucket++) {
    const [left, right, level] = [Math.max(0, x(bucket)), x(bucket + 1), y(counter.last[bucket])];
    const isSloped = bucket + 1 < counter.first.length;
    // A slope is drawn a pixel at a time, each joined to the next.
    for (let from = left, to = 0; from < right; from = to) {
      to = isSloped ? from + 1 : right;
      const [here = level, next = level] = isSloped
        ? [from, to].map((x) => y(valueAt(counter, bucket, axis.timeNs(x / scale))))
        : [];
      fill(from, to, Math.min(here, zero), Math.max(here, zero), area);
      fill(from, to, Math.min(here, next), Math.max(here, next) + thickness, line);
    }
  }
  for (let bucket = 0; bucket < counter.timeNs.length; bucket++) {
    if (axis.x(counter.timeNs[bucket] ?? 0) > axis.width) break;
    const [left, before] = [
      Math.min(x(bucket), width - thickness),
      y(counter.first[bucket] ?? counter.last[bucket - 1] ?? counter.last[bucket]),
    ];
    const [high, low] = [Math.min(before, y(counter.max[bucket])), Math.max(before, y(counter.min[bucket]))];
    fill(Math.max(0, left), left + thickness, high, low + thickness, line);
  }
}

export function paintCounters(scene: Scene, pane: Pane): void {
  const { pen, axis, scale, theme, tracks, picture } = scene;
  const shown = pane.items().flatMap((item) => {
    const counter = item.track >= 0 && picture?.counter(tracks.id(item.track));
    return counter ? [{ item, counter }] : [];
  });
  if (shown.length === 0) return;
  const [width, height] = [Math.round(axis.width * scale), Math.ceil(pane.height * scale)];
  const canvas = pixelCanvas(width, height, (pixels) => {
    for (const { item, counter } of shown) writeCounter(scene, pane, item, counter, pixels);
  });
  pen.imageSmoothingEnabled = false;
  pen.drawImage(canvas, 0, Math.round(pane.top * scale) / scale, width / scale, height / scale);
  for (const { item, counter } of shown) {
    const [least, greatest] = scaleOf(counter);
    const label = `${least < 0 ? `${formatValue(counter, least)} to` : 'max'} ${formatValue(counter, greatest)}`;
    Object.assign(pen, { fillStyle: theme.background, globalAlpha: 0.7 });
    pen.fillRect(2, item.top + 5, pen.measureText(label).width + 4, 13);
    Object.assign(pen, { fillStyle: theme.text, globalAlpha: 1 });
    pen.fillText(label, 4, item.top + 12);
  }
}
