// The header's search for a profile without a timeline. The flame graph marks what it finds.
import { useRef } from 'preact/hooks';
import { navigate, state, update } from '../../../state/state.ts';
import { Icon } from '../../../ui/icon.tsx';
import { usePageKeys } from '../../../ui/keys.ts';
import { choose } from './view.ts';

export function FunctionSearchBox() {
  const { search, tab } = state;
  const input = useRef<HTMLInputElement>(null);
  usePageKeys((event) => {
    const isFind = event.ctrlKey || event.metaKey ? event.key === 'f' : event.key === '/';
    if (isFind) input.current?.select();
    return isFind;
  });
  function type(text: string): void {
    update({ search: { text, regex: false } });
    choose({ filter: text || undefined });
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && tab !== 'compare') navigate({ tab: 'stats' });
    else if (event.key === 'Escape') search.text ? type('') : input.current?.blur();
    else return;
    event.preventDefault();
  }
  return (
    <search class="search-box">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label="Search functions"
        placeholder="Search functions ( / ); Enter lists them"
        spellcheck={false}
        value={search.text}
        onInput={({ currentTarget }) => type(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
    </search>
  );
}
