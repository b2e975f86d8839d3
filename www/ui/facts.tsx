export const Facts = ({ facts }: { facts: [name: string, value: string][] }) => (
  <dl class="facts">{facts.map(([name, value]) => [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>])}</dl>
);
