// Copies a finding as text for a bug report, which holds none of the program's values unless the user asks for them.
import { useRef } from 'preact/hooks';
import { withoutAccounts } from '../../../client/scrub.ts';
import { Icon, IconButton } from '../../ui/icon.tsx';
import { openMenu } from '../../ui/menu.tsx';
import { copyText } from '../../ui/output.ts';

interface Props {
  title: string;
  /** Completes "Copied …". */
  what: string;
  hint?: string;
  disabled?: boolean;
  lines(withValues: boolean): Promise<string[]>;
}

export function CopyButton({ title, what, hint, disabled, lines }: Props) {
  const textOf = async (withValues: boolean) => (withValues ? lines(true) : (await lines(false)).map(withoutAccounts));
  const copy = (withValues: boolean) =>
    copyText(textOf(withValues), `${what}, ${withValues ? 'with' : 'without'} the program's values`);
  const frame = useRef<HTMLSpanElement>(null);
  const offer = () => {
    const { left = 0, bottom = 0 } = frame.current?.getBoundingClientRect() ?? {};
    const item = { title: 'Copy with values', note: 'keys and strings may be secrets', run: () => copy(true) };
    openMenu(title, left, bottom + 2, [item]);
  };
  return (
    <span ref={frame} style={{ display: 'inline-flex' }}>
      <button type="button" title={hint} disabled={disabled} onClick={() => copy(false)}>
        <Icon name="copy" />
        {title}
      </button>
      <IconButton icon="down" label={`Copy ${what} in another way`} disabled={disabled} onClick={offer} />
    </span>
  );
}
