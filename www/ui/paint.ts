const FIRST_PAINT = 'tideroot:first-paint';

/** A hidden tab draws no frames, and must not keep its embedder waiting. */
export const nextFrame = () =>
  new Promise<void>((done) => {
    requestAnimationFrame(() => done());
    setTimeout(done, 100);
  });

/** Call whenever slices or rows have been drawn; only the first call for a file counts. */
export function markFirstPaint(): void {
  if (performance.getEntriesByName(FIRST_PAINT).length === 0) performance.mark(FIRST_PAINT);
}

export const forgetFirstPaint = () => performance.clearMarks(FIRST_PAINT);
