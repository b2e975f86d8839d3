// The stage that is on the page, for those who have no handle on it.
import { report } from '../timeline/actions.ts';
import type { Stage } from '../timeline/stage.ts';

let shown: Stage | undefined;
const waiting: ((stage: Stage) => void)[] = [];

export function setShown(stage: Stage): void {
  shown = stage;
  stage.signal.addEventListener('abort', () => {
    if (shown === stage) shown = undefined;
  });
  for (const resume of waiting.splice(0)) resume(stage);
}

/** Waits for a stage if there is none yet. A failure is told to the user. */
export async function withStage(use: (stage: Stage) => unknown): Promise<void> {
  try {
    await use(shown ?? (await new Promise<Stage>((resume) => waiting.push(resume))));
  } catch (thrown) {
    report(thrown);
  }
}
