// A counter as steps, with each pixel's extremes so that spikes show at any zoom.
import type { CounterView } from '../../../pkg/tideroot.js';
import { formatBytes, formatDuration } from '../../core/format.ts';
import { type Item, TRACK_PADDING } from '../layout.ts';
import { fillSharp, type Scene } from './scene.ts';

const plain = new Intl.NumberFormat('en-US', {
  maximumFractionDigits: 3,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
});

export const formatValue = ({ unit }: CounterView, value: number) =>
  ({ plain: plain.format, bytes: formatBytes, nanoseconds: formatDuration })[unit](value);

export function paintCounter(scene: Scene, item: Item, counter: CounterView): void {
  const { pen, axis, theme, tracks } = scene;
  const [top, bottom] = [item.top + TRACK_PADDING + 1, item.top + item.height - TRACK_PADDING - 1];
  const [least, greatest] = [Math.min(0, counter.least), Math.max(0, counter.greatest)];
  const y = (value = 0) => bottom - ((value - least) / (greatest - least || 1)) * (bottom - top);
  const x = (bucket: number) => Math.round(axis.nearX(counter.timeNs[bucket] ?? tracks.list.durationNs));

  pen.fillStyle = theme.muted;
  pen.fillText(formatValue(counter, greatest > 0 ? greatest : least), 4, greatest > 0 ? top + 7 : bottom - 6);

  // Many thin rectangles are drawn much faster than one jagged path.
  pen.fillStyle = theme.chart;
  for (let bucket = 0, left = x(0); bucket < counter.timeNs.length; bucket++) {
    const [right, level] = [x(bucket + 1), y(counter.last[bucket])];
    if (right > left) {
      pen.globalAlpha = 0.22;
      fillSharp(scene, left, Math.min(level, y(0)), right - left, Math.abs(y(0) - level));
      pen.globalAlpha = 1;
      fillSharp(scene, left, level - 0.5, right - left, 1);
    }
    const before = y(counter.last[bucket - 1] ?? counter.last[bucket]);
    const [high, low] = [Math.min(before, y(counter.max[bucket])), Math.max(before, y(counter.min[bucket]))];
    if (low - high >= 1) fillSharp(scene, left, high - 0.5, 1, low - high + 1);
    left = right;
  }
}
