// Chrome JSON that strains one structure each, beside a plain trace of the same events.
import { writeText } from './text-file.ts';

const hash = (index: number) => (Math.imul(index, 2654435761) >>> 0).toString(16).padStart(8, '0');

const slice = (index: number, name: string, pid = 1, tid = index % 8) =>
  `{"ph":"X","pid":${pid},"tid":${tid},"ts":${index * 10},"dur":${5 + (index % 4)},"cat":"c","name":"${name}"}`;

const asyncEdge = (index: number, phase: string, ts: number) =>
  `{"ph":"${phase}","id":"0x${hash(index)}","pid":1,"tid":1,"ts":${ts},"cat":"a","name":"GET /${index}"}`;

const SHAPES = {
  plain: (index: number) => slice(index, `n${index % 3000}`),
  'unique-names': (index: number) => slice(index, `GET /api/orders/${hash(index)}/items?page=${index}`),
  'unique-async-names': (index: number) =>
    `${asyncEdge(index, 'b', index * 10)},\n${asyncEdge(index, 'e', index * 10 + 500)}`,
  'many-processes': (index: number, count: number) => slice(index, `n${index % 3000}`, index % (count / 40), 1),
};

export type Shape = keyof typeof SHAPES;

export function writeShape(path: string, shape: Shape, count: number): void {
  writeText(path, (emit) => {
    emit('{"traceEvents":[');
    for (let index = 0; index < count; index++) emit(`${index > 0 ? ',' : ''}\n${SHAPES[shape](index, count)}`);
    emit('\n]}\n');
  });
}
