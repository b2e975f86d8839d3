// An object's values and references, in and out.
import type { ComponentChildren } from 'preact';
import type { QueryControl } from '../../../../client/commands.ts';
import type { ObjectDetails, ReferenceRow } from '../../../../pkg/tideroot.js';
import { openTrace } from '../../../state/state.ts';
import { IconButton } from '../../../ui/icon.tsx';
import { Lines } from '../../../ui/lines.tsx';
import { copyText } from '../../../ui/output.ts';
import type { Column } from '../../../ui/table/columns.ts';
import type { RowSource } from '../../../ui/table/rows.ts';
import { Table } from '../../../ui/table/table.tsx';
import { hasChains, inspect, useHeap, useHeapSummary } from '../choice.ts';
import { retainedColumns } from '../columns.tsx';
import { useFirstPage, useListed } from '../listed.ts';
import { ObjectLink, objectText, ROOT_KINDS, Traits, Weakness } from '../names.tsx';
import { shortField } from '../shorten.ts';

/** A reference, or a plain value. */
type Entry = Pick<ReferenceRow, 'via'> & Partial<ReferenceRow> & { value?: string };

const LEFT_OUT = 'References were left out at the memory limit.';
const CHARACTER_WIDTH = 7.2;

/** As wide as the names on the first page need. Some files name no fields, and get no column. */
function viaColumns(title: string, rows: Entry[] = []): Column<Entry>[] {
  // A field that hides one of a superclass is told from it by its class.
  const isShadowed = (row: Entry) => rows.some(({ via, field }) => via === row.via && field !== row.field);
  const nameOf = (row: Entry) => (row.field && isShadowed(row) ? shortField(row.field) : row.via);
  const longest = Math.max(0, ...rows.map((row) => nameOf(row).length));
  const width = Math.round(Math.min(220, Math.max(90, 20 + longest * CHARACTER_WIDTH)));
  const render = (row: Entry) => (
    <span class="via" title={row.field ?? undefined}>
      {nameOf(row)}
    </span>
  );
  return longest > 0 ? [{ title, width, value: nameOf, render }] : [];
}

const targetColumn = (title: string, marksChain: boolean): Column<Entry> => ({
  title,
  value: ({ object, root, value }) =>
    object ? `${objectText(object)} ${object.text ?? ''}` : (root?.label ?? value ?? ''),
  render: ({ object, root, value, weakness, onChain }) => (
    <span class="cell">
      <Weakness of={weakness} />
      {object && (
        <>
          <ObjectLink object={object} inTable /> <Traits object={object} />
        </>
      )}
      {root && (
        <>
          <span class="root-name">{root.label}</span>{' '}
          <span class="tag" title={ROOT_KINDS[root.kind]}>
            root
          </span>
        </>
      )}
      {marksChain && onChain && <span class="tag">on the chain</span>}
      {value !== undefined && <span class="mono">{value}</span>}
    </span>
  ),
});

const follow = ({ object }: Entry) => object && inspect(object.id);

/** Plain fields, then references, then the elements of a plain array, as one list. */
function contentRows(
  heap: number,
  { object: { id: object }, fields, referents, elements }: ObjectDetails,
): RowSource<Entry> {
  type Page = { offset: number; limit: number };
  const parts: [count: number, fetch: (page: Page, control: QueryControl) => Promise<Entry[]>][] = [
    [
      fields.length,
      async ({ offset, limit }) =>
        fields
          .slice(offset, offset + limit)
          .map(({ owner, name, value }) => ({ via: name, value, field: `${owner}.${name}` })),
    ],
    [
      referents,
      async (page, control) => (await openTrace().query('referents', { heap, object, ...page }, control)).rows,
    ],
    [
      elements,
      async (page, control) => {
        const { rows } = await openTrace().query('elements', { heap, object, ...page }, control);
        return rows.map(({ index, value }) => ({ via: `[${index}]`, value }));
      },
    ],
  ];
  return {
    key: `${heap} ${object}`,
    async fetch({ offset, limit }, control) {
      const rows: Entry[] = [];
      let total = 0;
      for (const [count, fetch] of parts) {
        const [from, to] = [Math.max(0, offset - total), Math.min(count, offset + limit - total)];
        if (from < to) rows.push(...(await fetch({ offset: from, limit: to - from }, control)));
        total += count;
      }
      return { total, rows };
    },
  };
}

export function Contents({ details, children }: { details: ObjectDetails; children: ComponentChildren }) {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const [source, first] = useFirstPage(contentRows(heap, details));
  const { text, textIsCut } = details;
  const sizes = retainedColumns<Entry>(summary, (row) => row.object?.retainedBytes);
  return (
    <>
      {text && (
        <div class="object-text">
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
          <pre tabIndex={0}>
            <Lines text={text} />
            {textIsCut && <span class="muted">… (the rest is not shown)</span>}
          </pre>
          <IconButton
            icon="copy"
            label="Copy the text"
            onClick={() => copyText(text, textIsCut ? 'the start of the text' : 'the text')}
          />
        </div>
      )}
      <Table
        label="Contents"
        columns={[...viaColumns('Field', first?.rows), targetColumn('Value', false), ...sizes]}
        source={source}
        onActivate={follow}
        empty={hasChains(summary) ? 'The file has no fields or references for this object.' : LEFT_OUT}
      >
        {children}
      </Table>
    </>
  );
}

export function Referrers({ object, children }: { object: string; children: ComponentChildren }) {
  const [heap, summary] = [useHeap(), useHeapSummary()];
  const sizes = retainedColumns<Entry>(summary, (row) => row.object?.retainedBytes);
  const [source, first] = useListed('referrers', { heap, object });
  return (
    <Table<Entry>
      label="Referrers"
      columns={[...viaColumns('Through', first?.rows), targetColumn('Held by', true), ...sizes]}
      source={source}
      onActivate={follow}
      empty={hasChains(summary) ? 'Nothing in the file refers to this object.' : LEFT_OUT}
    >
      {children}
    </Table>
  );
}
