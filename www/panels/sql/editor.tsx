// CodeMirror, in a shadow root: the page's policy allows its styles nowhere else.
import { acceptCompletion, autocompletion, type CompletionSource } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { PostgreSQL, SQLDialect, sql } from '@codemirror/lang-sql';
import { bracketMatching, HighlightStyle, syntaxHighlighting, syntaxTree } from '@codemirror/language';
import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { TableSchema } from '../../../pkg/tideroot.js';

/** The common ones only, so that they neither crowd out the columns nor colour a column's name. */
const KEYWORDS = `all and anti as asc asof between by case cast cross desc describe distinct else end except exclude
  exists filter from full group having ilike in intersect is join lateral left like limit not offset on or order over
  partition pivot qualify recursive right select semi summarize then union using when where window with`;
const FUNCTIONS = `arg_max arg_min avg coalesce count lag lead list max median min quantile_disc regexp_extract
  regexp_matches regexp_replace round row_number starts_with stddev string_agg sum unnest`;

const DIALECT = SQLDialect.define({
  ...PostgreSQL.spec,
  keywords: KEYWORDS.replace(/\s+/g, ' '),
  types: 'bigint boolean double integer varchar',
  caseInsensitiveIdentifiers: true,
});

const COLOURS = HighlightStyle.define([
  { tag: [tags.keyword, tags.typeName], color: 'var(--accent)' },
  { tag: [tags.string, tags.number, tags.bool, tags.null], color: 'var(--warning)' },
  { tag: tags.comment, color: 'var(--muted)' },
]);

const THEME = EditorView.theme({
  '&': { height: '100%', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.55' },
  '.cm-content': { caretColor: 'var(--text)' },
  '.cm-gutters': { border: 'none', backgroundColor: 'var(--panel)', color: 'var(--muted)' },
  '&.cm-focused .cm-matchingBracket': { backgroundColor: 'var(--selected)' },
  '.cm-tooltip': { border: '1px solid var(--line)', backgroundColor: 'var(--page)' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { backgroundColor: 'var(--selected)', color: 'inherit' },
  '.cm-completionDetail': { color: 'var(--muted)', fontStyle: 'normal' },
  '.mistake': { backgroundColor: 'var(--danger-fill)', textDecoration: 'underline wavy var(--danger)' },
});

const markMistake = StateEffect.define<{ from: number; to: number }>();

/** Lasts until the text changes. */
const mistake = StateField.define({
  create: () => Decoration.none,
  update(marks, { docChanged, effects }) {
    const place = effects.find((effect) => effect.is(markMistake))?.value;
    if (place) return Decoration.set(Decoration.mark({ class: 'mistake' }).range(place.from, place.to));
    return docChanged ? Decoration.none : marks;
  },
  provide: (field) => EditorView.decorations.from(field),
});

const columnsOf = (table: TableSchema) =>
  table.columns.map(({ name, about }) => ({ label: name, detail: about, type: 'property', boost: 1 }));

/** The language completes columns after a dot. This adds those of the tables that the text names, and functions. */
function bareNames(tables: TableSchema[]): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\w.]*/);
    const isInText = /String|Comment|Quoted/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name);
    if (!word || isInText || word.text.includes('.') || (!word.text && !context.explicit)) return null;
    const words = new Set(String(context.state.doc).toLowerCase().match(/\w+/g));
    const named = tables.filter(({ name }) => words.has(name));
    const columns = (named.length > 0 ? named : tables.filter(({ isEmpty }) => !isEmpty)).flatMap(columnsOf);
    const distinct = new Map(columns.reverse().map((column) => [column.label, column]));
    const functions = FUNCTIONS.split(/\s+/).map((label) => ({ label, type: 'function' }));
    return { from: word.from, options: [...distinct.values(), ...functions], validFor: /^\w*$/ };
  };
}

interface EditorProps {
  text: string;
  tables: TableSchema[];
  /** Where in `text` an error is. */
  mistakeAt?: { offset: number | null };
  onChange(text: string): void;
  onRun(): void;
}

function newEditor(root: ShadowRoot, latest: { current: EditorProps }): EditorView {
  const { text, tables } = latest.current;
  const schema = tables.map((table) => [
    table.name,
    { self: { label: table.name, detail: table.about, type: 'type' }, children: columnsOf(table) },
  ]);
  const run = () => {
    latest.current.onRun();
    return true;
  };
  return new EditorView({
    root,
    parent: root,
    doc: text,
    extensions: [
      keymap.of([{ key: 'Mod-Enter', run }, { key: 'Tab', run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
      sql({ dialect: DIALECT, schema: Object.fromEntries(schema), upperCaseKeywords: true }),
      DIALECT.language.data.of({ autocomplete: bareNames(tables) }),
      autocompletion({ icons: false }),
      history(),
      lineNumbers(),
      bracketMatching(),
      highlightSpecialChars(),
      syntaxHighlighting(COLOURS),
      THEME,
      mistake,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': 'SQL query', tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && String(state.doc) !== latest.current.text) latest.current.onChange(String(state.doc));
      }),
    ],
  });
}

export function Editor(props: EditorProps) {
  const { text, mistakeAt } = props;
  const [host, view, latest] = [useRef<HTMLDivElement>(null), useRef<EditorView>(undefined), useRef(props)];
  latest.current = props;

  useLayoutEffect(() => {
    if (!host.current) return;
    // Seen from outside, a key comes from the host, and the page would take it for one of its own.
    host.current.addEventListener('keydown', (event) => event.stopPropagation());
    view.current = newEditor(host.current.attachShadow({ mode: 'open' }), latest);
    return () => view.current?.destroy();
  }, []);

  useLayoutEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && String(doc) !== text) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);

  useLayoutEffect(() => {
    const offset = mistakeAt?.offset ?? null;
    if (offset === null || text.trim() === '') return;
    const from = Math.min(offset, text.trimEnd().length - 1);
    const to = from + (/^[\w.]+/.exec(text.slice(from))?.[0].length ?? 1);
    view.current?.dispatch({
      effects: markMistake.of({ from, to }),
      selection: { anchor: from },
      scrollIntoView: true,
    });
  }, [mistakeAt]);

  return <div class="sql-editor" ref={host} />;
}
