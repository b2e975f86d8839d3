// The page with nothing open.
import { sentence } from '../../client/format.ts';
import { awaitedFiles, openUrls } from '../share/following.ts';
import { isReport } from '../share/report.ts';
import { retrial } from '../state/opening.ts';
import { state } from '../state/state.ts';
import { Icon } from '../ui/icon.tsx';
import { titleOf } from '../worker/input.ts';
import { AddressForm } from './address.tsx';
import { chooseFiles, receiveFolder } from './file-input.tsx';
import { chooseFolder } from './folders.ts';

const EXAMPLES: [title: string, about: string, ...files: string[]][] = [
  ['A slow click', 'A web page, with its source map', 'shop.json.gz', 'shop.min.js.map.gz'],
  ['A leaking service', 'Three heap snapshots of Node', ...[1, 2, 3].map((n) => `orders-${n}.heapsnapshot.gz`)],
  ['A contended lock', 'A flight recording of a JVM', 'bank.jfr.gz'],
  ['A frame spike', 'Four seconds of a game loop', 'game.json.gz'],
  ['Time and heaps', 'A Mono program with planted leaks', 'mono-leaks-alloc-sample.mlpd.gz'],
];

const FORMATS = [
  [
    'Chrome, Node',
    'Trace JSON, .cpuprofile, .heapprofile, .heapsnapshot',
    'node --cpu-prof --heapsnapshot-signal=SIGUSR2 app.js',
  ],
  ['Android', 'Perfetto, HPROF, mapping.txt, logcat', 'adb shell am dumpheap PACKAGE /data/local/tmp/app.hprof'],
  ['Android, Linux', 'atrace, ftrace, systrace', 'adb shell atrace -z -t 10 -a PACKAGE sched gfx view > trace.txt'],
  ['JVM', 'HPROF, JFR', 'jcmd PID GC.heap_dump app.hprof'],
  ['.NET', '.nettrace, .gcdump', 'dotnet-gcdump collect -p PID'],
  ['Mono', '.mlpd', 'unshare -rn mono --profile=log:calls,heapshot app.exe'],
  ['Unreal', '.utrace', 'Game -trace=default,counters -tracefile=game.utrace'],
  ['Go, Rust, C++', 'pprof', 'go test -cpuprofile cpu.pb.gz'],
  ['Linux perf', 'perf script', 'perf record -g ./app && perf script > app.txt'],
  ['Python, Ruby', 'Folded stacks, speedscope', 'py-spy record --format raw -o app.folded -- python app.py'],
  [
    'Firefox, samply',
    'Firefox Profiler, .syms.json',
    'samply record --save-only --unstable-presymbolicate -o app.json ./app',
  ],
  ['Builds, PyTorch', 'Trace JSON', 'clang -ftime-trace, bazel --profile, tsc --generateTrace'],
];

export function Welcome() {
  const { failure } = state;
  const retry = retrial(state);
  const awaited = titleOf(awaitedFiles());
  return (
    <div class="welcome">
      <div>
        {failure && (
          <p class="failure boxed" role="alert">
            {sentence(failure.message)} {failure.kind === 'crashed' && 'You can open the next file as usual.'}
            {retry && (
              <button type="button" onClick={retry}>
                Try again
              </button>
            )}
          </p>
        )}
        <div class="drop-zone">
          <h1>{awaited ? `This link is for ${awaited}` : 'Drop a trace or a heap dump'}</h1>
          <p class="muted">
            {awaited
              ? 'A link holds the view, not the recording. Drop or open that file, and the view is restored.'
              : 'See where the time went, and why an object is still alive. Drop several files to compare them.'}
          </p>
          <button type="button" class="primary" onClick={chooseFiles}>
            <Icon name="open" />
            Open files
          </button>
          {!isReport() && <AddressForm />}
          <p class="muted">Nothing is uploaded: your files are read in this tab.</p>
        </div>
        {!isReport() && <Examples />}
        <h2>What opens, and how to record it</h2>
        <table class="formats">
          <tbody>
            {FORMATS.map(([source, formats, command]) => (
              <tr key={source}>
                <th scope="row">{source}</th>
                <td>{formats}</td>
                <td>
                  <code>{command}</code>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        <p class="muted">
          Any of them may be in gzip, zstd, zip or tar, or in a folder, which you can drop or{' '}
          <button type="button" class="link" onClick={() => chooseFolder(receiveFolder)}>
            choose
          </button>
          . A log can also be pasted here. A source map, dropped with a recording or after it, gives it source names.
        </p>
      </div>
    </div>
  );
}

function Examples() {
  return (
    <>
      <h2>Examples</h2>
      <div class="examples">
        {EXAMPLES.map(([title, about, ...files]) => (
          <button key={title} type="button" onClick={() => openUrls(files.map((file) => `examples/${file}`))}>
            <strong>{title}</strong>
            <span class="muted">{about}</span>
          </button>
        ))}
      </div>
    </>
  );
}
