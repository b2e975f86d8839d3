import { type Film, THUMBNAIL_HEIGHT } from '../film.ts';
import { fillSharp, type Scene, type Strip } from './scene.ts';

export function paintFilm(scene: Scene, strip: Strip, film: Film): void {
  const { pen, axis, theme } = scene;
  const top = strip.top + Math.floor((strip.height - THUMBNAIL_HEIGHT) / 2);
  const tiles = film.tiles(axis);
  // The line says that the picture at its left is still on screen.
  const left = tiles[0]?.x ?? axis.width;
  pen.fillStyle = theme.line;
  fillSharp(scene, left, top + THUMBNAIL_HEIGHT / 2, Math.max(0, axis.nearX(film.strip.endNs) - left), 1);
  pen.imageSmoothingEnabled = true;
  for (const { x, shot } of tiles) {
    fillSharp(scene, x, top, film.tileWidth, THUMBNAIL_HEIGHT);
    const thumbnail = film.thumbnail(shot);
    if (thumbnail) pen.drawImage(thumbnail, Math.round(x) + 1, top + 1, film.tileWidth - 2, THUMBNAIL_HEIGHT - 2);
  }
}
