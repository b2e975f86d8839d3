import { seededRandom, writeText } from './text-file.ts';

const FUNCTIONS = 2000;

/** A V8 CPU profile whose call tree is a binary tree. */
export function writeCpuProfile(path: string, samples: number): void {
  const random = seededRandom();
  const nodes = Array.from({ length: FUNCTIONS }, (_, index) => ({
    id: index + 1,
    callFrame: { functionName: index ? `work${index}` : '(root)', url: 'app.js', lineNumber: index },
    children: [2 * index + 2, 2 * index + 3].filter((id) => id <= FUNCTIONS),
  }));
  writeText(path, (emit) => {
    emit(`{"nodes":${JSON.stringify(nodes)},"startTime":0,"endTime":${samples * 100},"samples":[2`);
    for (let sample = 1, node = 2; sample < samples; sample++) {
      if (random() < 0.3) node = 2 + Math.floor(random() * (FUNCTIONS - 1));
      emit(`,${node}`);
    }
    emit(`],"timeDeltas":[0${',100'.repeat(samples - 1)}]}`);
  });
}
