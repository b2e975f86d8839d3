// The lines of a chain. One that stands for several steps unfolds into them.
import type { ComponentChildren } from 'preact';
import { formatBytes, formatCount, plural } from '../../../../client/format.ts';
import type { ChainAnswer, ChainLine, ChainQuery, ChainRoot } from '../../../../pkg/tideroot.js';
import { useQuery } from '../../../state/queries.ts';
import { Icon } from '../../../ui/icon.tsx';
import { useHeapSummary } from '../choice.ts';
import { KnownLeak, ObjectLink, ROOT_KINDS, Traits, Via, Weakness } from '../names.tsx';
import { shortType } from '../shorten.ts';
import { useOpened } from './opened.ts';
import { Span, Stack } from './origins.tsx';

const STEPS_PER_PAGE = 50;

interface RowProps {
  retainedBytes?: number | null;
  /** Heads the column of sizes. */
  sizeTitle?: string;
  children: ComponentChildren;
}

const Row = ({ retainedBytes, sizeTitle, children }: RowProps) => (
  <div class="step">
    <div>{children}</div>
    {sizeTitle && <span class="step-size muted">{sizeTitle}</span>}
    {typeof retainedBytes === 'number' && (
      <span class="step-size" title={`Retains ${formatCount(retainedBytes)} bytes`}>
        {formatBytes(retainedBytes)}
      </span>
    )}
  </div>
);

const Skipped = ({ count }: { count?: number }) =>
  count ? <span class="tag">{plural(count, 'step')} not recorded</span> : null;

interface LinesProps {
  /** Tells it from the object's other chains. */
  name: string;
  label: string;
  chain: ChainAnswer;
  /** The question that gives the chain's steps; null while another is under way. */
  query: ChainQuery | null;
}

export function ChainLines({ name, label, chain: { root, staticField, lines }, query }: LinesProps) {
  return (
    <ol class="steps" aria-label={label}>
      {root && <RootLine name={name} root={root} isStaticField={staticField !== null} />}
      {lines.map((line) => (
        <Line key={line.link} name={name} line={line} query={query} />
      ))}
    </ol>
  );
}

function RootLine({ name, root, isStaticField }: { name: string; root: ChainRoot; isStaticField: boolean }) {
  const kind = ROOT_KINDS[root.kind];
  // The next line names a static field, and the loader that holds its class is beside the point.
  const isImplied = isStaticField && root.kind !== 'static';
  return (
    <li class="root">
      <Row sizeTitle={useHeapSummary()?.hasRetainedSizes ? 'Retained' : undefined}>
        <span class="root-name">{isImplied ? 'static field' : root.label}</span>{' '}
        <span class="tag" title={root.label}>
          {isImplied || root.label.includes(kind.split(' ')[0] ?? kind) ? 'root' : `${kind} root`}
        </span>
        {root.span && (
          <div>
            <Span span={root.span} label={root.label} />
          </div>
        )}
        <Stack name={name} label="Stack of the thread" frames={root.frames} marked={root.frame} first={1} />
      </Row>
    </li>
  );
}

type LineProps = { line: ChainLine; query: ChainQuery | null };

function Line({ name, line, query }: LineProps & { name: string }) {
  const { via, repeats, object, collection, stepCount } = line;
  const [skip, setSkip] = useOpened(`${name}.${line.firstStep}`);
  const isUnfolded = skip !== undefined && skip < stepCount;
  const label = `${via}${repeats > 1 ? ` × ${formatCount(repeats)}` : ''}`.trim();
  return (
    <li class={line.weakness || line.skipped > 0 ? 'broken' : undefined}>
      <Row retainedBytes={object.retainedBytes}>
        {label && (
          <>
            <Via path={label} blamed={line.blamed} />
            <span class="muted"> → </span>
          </>
        )}
        <ObjectLink object={object} /> <Weakness of={line.weakness} /> <Skipped count={line.skipped} />{' '}
        <Traits object={object} /> <KnownLeak text={line.knownLeak} />{' '}
        {stepCount > 1 && (
          <button
            type="button"
            class="unfold"
            title={collection ?? undefined}
            aria-expanded={isUnfolded}
            onClick={() => setSkip(isUnfolded ? undefined : 0)}
          >
            <Icon name={isUnfolded ? 'down' : 'right'} />
            <span>{collection ? `in ${shortType(collection)}` : plural(stepCount, 'step')}</span>
          </button>
        )}
      </Row>
      {isUnfolded && <Steps line={line} query={query} skip={skip} onSkip={setSkip} />}
    </li>
  );
}

function Steps({
  line: { firstStep, stepCount },
  query,
  skip,
  onSkip,
}: LineProps & { skip: number; onSkip(skip: number): void }) {
  const limit = Math.min(STEPS_PER_PAGE, stepCount - skip);
  const steps = useQuery('chain', query && { ...query, offset: firstStep + skip, limit }).answer?.steps ?? [];
  const turn = (text: string, to: number) => (
    <button type="button" class="link" onClick={() => onSkip(to)}>
      {text}
    </button>
  );
  const hasLater = skip + limit < stepCount;
  return (
    <ol class="steps inner" aria-label="Steps">
      {stepCount > STEPS_PER_PAGE && (
        <li class="gap">
          <span class="muted">
            Steps {formatCount(skip + 1)} to {formatCount(skip + limit)} of {formatCount(stepCount)}
          </span>
          {skip > 0 && turn('Earlier', Math.max(0, skip - STEPS_PER_PAGE))}
          {hasLater && turn('Later', skip + STEPS_PER_PAGE)}
          {hasLater && turn('Last', stepCount - STEPS_PER_PAGE)}
        </li>
      )}
      {steps.map((step) => (
        <li key={step.link}>
          <Row retainedBytes={step.retainedBytes}>
            {step.via && (
              <>
                <Via path={step.via} />
                <span class="muted"> → </span>
              </>
            )}
            <ObjectLink object={step} /> <Weakness of={step.weakness} /> <Skipped count={step.skipped} />
          </Row>
        </li>
      ))}
    </ol>
  );
}
