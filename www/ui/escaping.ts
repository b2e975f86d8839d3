import { options } from 'preact';
import { printable } from '../../client/printable.ts';

/** Makes all that is rendered from now on printable, so that no component can forget to. */
export function escapeRenderedText(): void {
  const earlier = options.vnode;
  options.vnode = (node) => {
    const props: unknown = node.props;
    // A text node's `props` is its text.
    if (typeof props === 'string') Object.assign(node, { props: printable(props) });
    else if (typeof node.type === 'string') {
      const attributes = props as Record<string, unknown>;
      for (const name of ['title', 'aria-label']) {
        const text = attributes[name];
        // Tooltips are laid out in lines.
        if (typeof text === 'string') attributes[name] = text.split('\n').map(printable).join('\n');
      }
    }
    earlier?.(node);
  };
}
