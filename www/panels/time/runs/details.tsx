// One name in every run: a dot for each, and what grew within its slices. A dot leads to that run's slices.
import { useRef } from 'preact/hooks';
import type { Options } from '../../../../client/commands.ts';
import { formatDuration } from '../../../../client/format.ts';
import { causeFigures, runChangeSentence, verdictText } from '../../../../client/runs.ts';
import type { RunChange, RunDetails, RunRow, RunsDiffRow, Summary } from '../../../../pkg/tideroot.js';
import { fileTitles } from '../../../state/files.ts';
import { useQuery } from '../../../state/queries.ts';
import { colorOfName } from '../../../ui/colors.ts';
import { Chip } from '../../../ui/controls.tsx';
import { is, kept, useKeptAbout } from '../../../ui/kept.ts';
import { useKeptScroll } from '../../../ui/kept-scroll.ts';
import { Status } from '../../../ui/status.tsx';
import { SIDES } from '../comparing.tsx';
import { NameDetails } from '../name-details.tsx';

const chosenRun = kept('runs.file', undefined, is.optional(is.index));

interface DotsProps {
  title: string;
  change: RunChange;
  details: RunDetails | undefined;
  titles: string[];
  figure(run: RunRow): number | null;
  onRun(file: number): void;
}

function Dots({ title, change, details, titles, figure, onRun }: DotsProps) {
  const most = Math.max(1, ...SIDES.flatMap(([side]) => details?.[side].map((run) => figure(run) ?? 0) ?? []));
  const at = (ns: number) => ({ left: `${(100 * Math.min(ns, most)) / most}%` });
  return (
    <section class="run-dots" aria-label={title}>
      <p>
        <b>{title}</b> {runChangeSentence(change)}
      </p>
      {details &&
        SIDES.map(([side, label]) => (
          <div key={side} class="strip">
            <span class="muted">{label}</span>
            <span class={`dots ${side}`}>
              <i style={at(change[`${side}Ns`])} />
              {details[side].map((run) => {
                const ns = figure(run);
                const text = `${titles[run.file]}: ${formatDuration(ns ?? 0)}`;
                return (
                  ns !== null && (
                    <button
                      key={run.file}
                      type="button"
                      title={text}
                      aria-label={text}
                      style={at(ns)}
                      onClick={() => onRun(run.file)}
                    />
                  )
                );
              })}
            </span>
          </div>
        ))}
      {details && (
        <p class="axis muted" aria-hidden="true">
          <span>0</span>
          {formatDuration(most)}
        </p>
      )}
    </section>
  );
}

const Causes = ({ causes }: Pick<RunDetails, 'causes'>) => (
  <section aria-label="What grew">
    <b>Self time that grew in a typical slice</b>
    {causes.map((cause) => {
      const [before, after, excess] = causeFigures(cause);
      return (
        <p key={cause.name} class="run-cause" title={`${cause.name}\n${before} → ${after}, ${verdictText(cause)}`}>
          <span class={cause.verdict === 'slower' ? 'slower' : 'muted'}>{excess}</span>
          <span class="clipped">{cause.name}</span>
          <span class="muted nowrap">{verdictText(cause)}</span>
        </p>
      );
    })}
  </section>
);

interface Props {
  summary: Summary;
  runs: Omit<Options<'runDetails'>, 'exactName'>;
  row: RunsDiffRow;
}

function Overview({ summary, runs, row, onRun }: Props & Pick<DotsProps, 'onRun'>) {
  // The slices that are drawn for samples are not calls.
  const asked = useQuery('runDetails', runs.kind === 'samples' ? null : { ...runs, exactName: row.name });
  const details = asked.pending ? undefined : asked.answer;
  const shared = { details, titles: fileTitles(summary), onRun };
  const scroller = useRef<HTMLDivElement>(null);
  useKeptScroll(scroller, 'runs', row.name);
  return (
    <>
      <div class="toolbar">
        <h3 class="clipped" title={row.name}>
          <i class="name-swatch" style={{ background: colorOfName(row.name).fill }} />
          {row.name}
        </h3>
      </div>
      <Status of={asked} />
      <div class="runs-of-name" ref={scroller}>
        {row.length && <Dots {...shared} title="Median length" change={row.length} figure={(run) => run.medianNs} />}
        <Dots {...shared} title="Self time" change={row.selfTime} figure={(run) => run.selfNs} />
        {row.length?.verdict === 'slower' && details?.causes[0] && <Causes causes={details.causes} />}
      </div>
    </>
  );
}

export function RunsOfName(props: Props) {
  const { summary, runs, row } = props;
  const [file, setFile] = useKeptAbout(chosenRun, row.name);
  const startNs = summary.files[file ?? -1]?.startNs;
  if (file === undefined || typeof startNs !== 'number') return <Overview {...props} onRun={setFile} />;
  const { fromNs, toNs, kind, fold } = runs;
  const moved = (ns?: number | null) => (typeof ns === 'number' ? ns + startNs : undefined);
  return (
    <>
      <div class="toolbar">
        <Chip text={fileTitles(summary)[file] ?? ''} action="Back to all runs" onRemove={() => setFile(undefined)} />
      </div>
      <NameDetails sliceFilter={{ file, kind, fold, fromNs: moved(fromNs), toNs: moved(toNs) }} name={row.name} />
    </>
  );
}
