// A list of teas that three buttons sort. Sorting by rating is slow.
import { type Tea, teas } from './catalog.ts';
import { averageRating } from './ratings.ts';

function showTeas(list: Tea[]): void {
  const items = list.slice(0, 12).map((tea) => {
    const item = document.createElement('li');
    item.textContent = `${tea.name}, $${tea.price.toFixed(2)}`;
    return item;
  });
  document.getElementById('teas')?.replaceChildren(...items);
}

function sortByName(): void {
  showTeas(teas.toSorted((a, b) => (a.name < b.name ? -1 : 1)));
}

function sortByPrice(): void {
  showTeas(teas.toSorted((a, b) => a.price - b.price));
}

function compareRatings(a: Tea, b: Tea): number {
  return averageRating(b) - averageRating(a);
}

function sortByRating(): void {
  showTeas(teas.toSorted(compareRatings));
}

document.getElementById('by-name')?.addEventListener('click', sortByName);
document.getElementById('by-price')?.addEventListener('click', sortByPrice);
document.getElementById('by-rating')?.addEventListener('click', sortByRating);
showTeas(teas);
