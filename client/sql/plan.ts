// What a query reads, as its plan tells.
import type { TableSchema } from '../../pkg/tideroot.js';
import { usageError } from '../commands.ts';
import { ONLY_THE_TRACE } from './failure.ts';

export interface Read {
  table: string;
  columns: string[];
}

export interface PlanNode {
  name: string;
  children: PlanNode[];
  extra_info: { Table?: string; Function?: string; Name?: string; Projections?: unknown; Filters?: unknown };
}

/** These make rows or list the catalog. Others, such as `enable_logging`, change the database from within a SELECT. */
const HARMLESS_FUNCTIONS =
  /^(seq_scan|range|generate_series|unnest|repeat|repeat_row|summary|pragma_(show|table_info|version)|duckdb_(columns|constraints|databases|functions|keywords|memory|schemas|settings|tables|types|views))$/i;

const nodesOf = (plan: PlanNode[]): PlanNode[] => plan.flatMap((node) => [node, ...nodesOf(node.children)]);

export function assertHarmless(plan: PlanNode[]): void {
  for (const { name, extra_info } of nodesOf(plan)) {
    const called = name.trim() === 'INOUT_FUNCTION' ? extra_info.Name : extra_info.Function;
    if (called && !HARMLESS_FUNCTIONS.test(called))
      throw usageError(`${called.toLowerCase()} is not allowed. ${ONLY_THE_TRACE}`);
  }
}

/** A filter is only given as text, so a word in one of its constants can add a column that is not needed. */
export function readsOf(plan: PlanNode[], schema: TableSchema[]): Read[] {
  const scans = nodesOf(plan).map((node) => node.extra_info);
  return schema.flatMap(({ name, columns }) => {
    const parts = scans.filter((scan) => scan.Table === name).map((scan) => [scan.Projections, scan.Filters].join());
    const words = new Set(parts.join().match(/\w+/g));
    const named = columns.map((column) => column.name).filter((column) => words.has(column));
    return parts.length > 0 ? [{ table: name, columns: named }] : [];
  });
}
