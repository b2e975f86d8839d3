import type { ComponentChildren } from 'preact';

export const Facts = ({ facts }: { facts: [name: string, value: ComponentChildren][] }) => (
  <dl class="facts">{facts.map(([name, value]) => [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>])}</dl>
);
