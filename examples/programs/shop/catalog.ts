export interface Tea {
  id: number;
  name: string;
  price: number;
}

const KINDS = ['Assam', 'Sencha', 'Oolong', 'Rooibos', 'Darjeeling', 'Jasmine', 'Earl Grey'];

export const teas: Tea[] = Array.from({ length: 400 }, (_, id) => ({
  id,
  name: `${KINDS[id % KINDS.length]} no. ${id + 1}`,
  price: 3 + ((id * 37) % 190) / 10,
}));

export const reviews = Array.from({ length: 40_000 }, (_, n) => ({
  tea: (n * 7) % teas.length,
  stars: 1 + (((n * n) % 97) % 5),
}));
