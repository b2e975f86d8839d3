// What a web page went through.
import type { Tab } from '../../state/tabs.ts';
import { PAGE_TAB_ID } from './go.ts';
import { PagePanel } from './page.tsx';
import './web.css';

export const PAGE_TAB: Tab = {
  id: PAGE_TAB_ID,
  title: 'Page',
  section: 'time',
  isShown: ({ timeline }) => !!timeline?.pages,
  Panel: PagePanel,
};
