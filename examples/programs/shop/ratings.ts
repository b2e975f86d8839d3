import { reviews, type Tea } from './catalog.ts';

/** The fault: this reads every review, and the sort calls it twice for each comparison. */
export function averageRating(tea: Tea): number {
  let stars = 0;
  let count = 0;
  for (const review of reviews) {
    if (review.tea !== tea.id) continue;
    stars += review.stars;
    count++;
  }
  return stars / count;
}
