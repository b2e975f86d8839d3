// Pictures written pixel by pixel. Without a GPU, tens of thousands of `fillRect` calls take longer than a frame.

/** As a little-endian pixel of `ImageData`. */
export const pixel = (rgb: number, alpha: number, shade = 1) =>
  (alpha << 24) | (((rgb & 0xff) * shade) << 16) | ((((rgb >> 8) & 0xff) * shade) << 8) | ((rgb >> 16) * shade);

let scratch: CanvasRenderingContext2D | null = null;

/** A canvas whose top left holds what `write` has put in the transparent pixels. It lasts until the next call. */
export function pixelCanvas(width: number, height: number, write: (pixels: Int32Array) => void): HTMLCanvasElement {
  scratch ??= document.createElement('canvas').getContext('2d');
  if (!scratch) throw new Error('this browser gives no canvas');
  const image = new ImageData(width, height);
  write(new Int32Array(image.data.buffer));
  const { canvas } = scratch;
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  scratch.putImageData(image, 0, 0);
  return canvas;
}
