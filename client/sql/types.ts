// What SQL is asked, and what it answers.

export interface SqlOptions {
  /** One SELECT, in DuckDB's dialect. */
  query: string;
  /** All rows, unless given. */
  limit?: number;
  offset?: number;
}

/** Integers past 2^53, `NaN`, infinities, dates and the like are text. */
export type SqlValue = null | boolean | number | string | SqlValue[] | { [key: string]: SqlValue };

export interface SqlAnswer {
  columns: string[];
  /** The rows of the whole result. */
  total: number;
  rows: Record<string, SqlValue>[];
}

export interface ResultColumn {
  name: string;
  kind: 'sliceId' | 'number' | 'other';
}

/** It stays in the database until it is released. */
export interface SqlResult {
  id: number;
  columns: ResultColumn[];
  total: number;
}

export interface ResultPage {
  offset: number;
  limit: number;
  /** A column's name. */
  sort?: string;
  ascending?: boolean;
}

/** For a cell of a table or of CSV: a list or a record is JSON. */
export const cellOf = (value: SqlValue | undefined) =>
  typeof value === 'object' && value !== null ? JSON.stringify(value) : (value ?? null);
