import { useLayoutEffect, useRef } from 'preact/hooks';
import { screenshot } from '../state/pictures.ts';

/** The screenshot before stays until the next is decoded, so that moving along the strip plays them. */
export function Screenshot({ index, onDrawn }: { index: number; onDrawn(): void }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    let isWanted = true;
    screenshot(index).then((bitmap) => {
      if (!isWanted || !canvas.current) return;
      Object.assign(canvas.current, { width: bitmap?.width ?? 0, height: bitmap?.height ?? 0 });
      if (bitmap) canvas.current.getContext('2d')?.drawImage(bitmap, 0, 0);
      onDrawn();
    });
    return () => {
      isWanted = false;
    };
  }, [index]);
  return <canvas ref={canvas} class="screenshot" width={0} height={0} role="img" aria-label="Screenshot" />;
}
