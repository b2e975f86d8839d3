import type { ComponentType } from 'preact';
import type { Summary } from '../../pkg/tideroot.js';
import type { State } from './state.ts';

export interface Tab {
  /** Stored in links, so it never changes. */
  id: string;
  title: string;
  section: 'time' | 'heap';
  /** No empty or dead tab is shown. */
  isShown(summary: Summary, state: State): boolean;
  Panel: ComponentType;
  /** Beside the tabs, while this one is open. */
  Controls?: ComponentType;
}
