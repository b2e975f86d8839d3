// A dashboard draws each trend on a new canvas and never destroys the old chart, which stays in Chart.js's registry.
// Harmless: the list of stores, the sales of the 20 last shown, full in the second round, and the last 10 notices.
// Blame: instances, trendChart
import { CategoryScale, Chart, LinearScale, LineController, LineElement, PointElement } from 'chart.js';

Chart.register(CategoryScale, LinearScale, LineController, LineElement, PointElement);

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const stores = Array.from({ length: 200 }, (_, id) => ({ id, name: `Store ${id}` }));
const salesByStore = new Map();

function salesOf({ id }) {
  if (!salesByStore.has(id)) {
    const sales = Array.from({ length: 365 }, (_, day) => ({ day: `Day ${day}`, units: (id * 31 + day * 17) % 90 }));
    salesByStore.set(id, sales);
    if (salesByStore.size > 20) salesByStore.delete(salesByStore.keys().next().value);
  }
  return salesByStore.get(id);
}

const [menu, panel, notices] = ['nav', 'section', 'ul'].map((tag) => element(tag));
document.querySelector('main').append(panel, notices, menu);
let trendChart;

function showTrend(store) {
  const lastMonth = salesOf(store).slice(-30);
  const canvas = element('canvas', { width: 320, height: 160 });
  if (fixed) trendChart?.destroy();
  panel.replaceChildren(element('h2', { textContent: store.name }), canvas);
  trendChart = new Chart(canvas, {
    type: 'line',
    data: { labels: lastMonth.map(({ day }) => day), datasets: [{ data: lastMonth.map(({ units }) => units) }] },
    options: { animation: false, responsive: false },
  });
  notices.prepend(element('li', { textContent: `Showing ${store.name}` }));
  notices.children[10]?.remove();
}

menu.append(...stores.map((store) => element('button', { textContent: store.name, onclick: () => showTrend(store) })));

globalThis.roundSize = 12;
globalThis.step = (n) => menu.children[n % stores.length].click();
