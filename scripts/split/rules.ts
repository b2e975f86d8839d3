// Which of the core's modules the page fetches only when they are needed. All the rest opens a JSON trace.
import type { Rules } from './plan.ts';

const within = (parent: string, children: string) => children.split(' ').map((child) => `${parent}::${child}`);

export const RULES: Rules = {
  crate: 'tideroot',
  // What the loader, the timeline and the first tabs use of any trace.
  first: [
    ...within('profile::source_map', 'SourceMaps frames'),
    ...within('profile::analysis', 'selection platform'),
    ...within('query::profile', 'summary graph::Keys'),
    'import::chrome_json::saved_system::SavedSystem::finish',
    'query::heap::summary',
    'query::page::filmstrip',
  ],
  // The tests of a file's start, and the tables of commands.
  alwaysRun: /::(recognise|script_format|asker)(::<.*>)?$|FORMATS?::\{/,
  later: [
    { name: 'heaps', paths: ['heap', 'query::heap'] },
    {
      name: 'views',
      paths: [
        'export',
        'regex_lite',
        'profile::analysis',
        ...within('query', 'profile page system::logs'),
        ...within('query::timeline', 'search flame export diff diff_time runs run_causes'),
        ...within('query::timeline', 'histogram grouping::ArgumentPathsQuery'),
      ],
    },
    { name: 'tables', paths: ['query::tables'] },
    { name: 'checks', paths: ['query::gate'] },
    { name: 'jvm', paths: ['import::jvm'] },
    { name: 'dotnet', paths: ['import::dotnet'] },
    { name: 'v8', paths: ['import::v8'] },
    { name: 'system', paths: ['query::system', ...within('import', 'perfetto ftrace common::kernel')] },
    {
      name: 'formats',
      paths: [
        ...within('import', 'unreal stacks firefox speedscope common::flutter'),
        ...within('import::chrome_json', 'samples::Samples::add_saved saved_samples saved_study saved_system'),
      ],
    },
    { name: 'scrubbing', paths: within('import', 'scrubbing codec::masking') },
    { name: 'source-maps', paths: ['profile::source_map', 'import::source_map'], isApart: true },
    { name: 'demangling', paths: ['cpp_demangle', 'rustc_demangle'], isApart: true },
    {
      name: 'archives',
      paths: ['zip', 'tar', 'ruzstd', 'lz4_flex', ...within('source', 'archive decoders::Zstd')],
      isApart: true,
    },
  ],
};
