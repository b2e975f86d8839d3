// Samples merged by their stacks.
import { plural } from '../../../../client/format.ts';
import { analyse } from '../../../state/analysis.ts';
import { useQuery } from '../../../state/queries.ts';
import { state } from '../../../state/state.ts';
import { exportItems } from '../flame/exporting.ts';
import type { Box } from '../flame/layout.ts';
import { FlameView, useFlameOptions } from '../flame/view.tsx';
import { NoSamples, SampleScope } from './measures.tsx';
import { functionItems } from './steps.tsx';
import { choose, type SampleProps, UNITS } from './view.ts';

export function SampleFlame({ measure, view }: SampleProps) {
  const { analysis } = state;
  const groupBy = measure.labels.find((key) => key === analysis.groupBy);
  const [drawn, onFocus] = useFlameOptions([view.steps, groupBy]);
  const options = { ...view, groupBy, ...drawn };
  const asked = useQuery('profileFlame', options);

  function menuOf(box: Box) {
    const isLabel = groupBy && box.depth === 1 && !drawn.bottomUp;
    if (isLabel) {
      const label: [string, string] = [groupBy, box.name === '(none)' ? '' : box.name];
      return [
        { title: `Only ${groupBy} ${box.name}`, run: () => analyse({ labels: [...(analysis.labels ?? []), label] }) },
      ];
    }
    const showDetails = () => {
      choose({ key: box.key ?? undefined, filter: undefined });
      analyse({ asGraph: false }, view.base ? {} : { tab: 'stats' });
    };
    return [{ title: 'Callers, callees and lines', run: showDetails }, ...functionItems(box)];
  }

  return (
    <FlameView
      asked={asked}
      format={UNITS[measure.unit].format}
      countOf={(box) => (measure.unit === 'count' ? '' : plural(box.count, 'sample'))}
      menuOf={menuOf}
      onFocus={onFocus}
      exports={exportItems({ samples: options })}
      empty={<NoSamples measure={measure} />}
    >
      <SampleScope measure={measure} />
      {measure.labels.length > 0 && (
        <select
          aria-label="Group by"
          value={groupBy ?? ''}
          onChange={({ currentTarget }) => analyse({ groupBy: currentTarget.value || undefined })}
        >
          <option value="">All together</option>
          {measure.labels.map((key) => (
            <option key={key} value={key}>
              By {key}
            </option>
          ))}
        </select>
      )}
    </FlameView>
  );
}
