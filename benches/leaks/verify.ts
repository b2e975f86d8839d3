// Checks the programs themselves, without Tideroot: live bytes must keep rising in the leak, and only there.
import { inBothVariants, liveBytesByRound, type Program, prepare, record } from './programs.ts';

/** The second half of a run, by when the harmless data has long stopped growing. */
const JUDGED_ROUNDS = 10;
/** A healthy variant may grow this fast beside its leak, since compiled code grows for a long time. */
const HEALTHY_SHARE_OF_GROWTH = 0.1;

const bytesAt = (rounds: number[], index: number) => rounds.at(index) ?? Number.NaN;
const growthPerRound = (rounds: number[]) =>
  (bytesAt(rounds, -1) - bytesAt(rounds, -1 - JUDGED_ROUNDS)) / JUDGED_ROUNDS;
const kib = (bytes: number) => `${(bytes / 1024).toFixed(1).padStart(7)} KiB`;

/** Compares every second round, since one round's leak can be less than what the runtime frees of its own. */
function keepsRising(rounds: number[]): boolean {
  for (let back = 1; back < JUDGED_ROUNDS; back += 2) {
    if (!(bytesAt(rounds, -back) > bytesAt(rounds, -back - 2))) return false;
  }
  return true;
}

/** Prints a line for each program, and returns whether all are sound. With a `store`, it also records their heaps. */
export async function verify(programs: Program[], store: string | undefined, scratch: string): Promise<boolean> {
  await prepare(programs);
  let sound = 0;
  for (const program of programs) {
    const [leaking, healthy] = await inBothVariants((variant) => liveBytesByRound(program, variant, scratch));
    const isSound = keepsRising(leaking) && growthPerRound(healthy) < growthPerRound(leaking) * HEALTHY_SHARE_OF_GROWTH;
    sound += Number(isSound);
    const rates = `a round: leak ${kib(growthPerRound(leaking))}, healthy ${kib(growthPerRound(healthy))}`;
    const percent = Math.round(100 * (1 - bytesAt(healthy, 2) / bytesAt(leaking, 2)));
    const size = `${percent}% of ${(bytesAt(leaking, 2) / 2 ** 20).toFixed(1)} MiB at the third heap`;
    console.log(`${program.name.padEnd(20)}${isSound ? 'yes' : 'NO '}  ${rates}; ${size}`);
    if (store) await inBothVariants((variant) => record(program, variant, store, scratch));
  }
  console.log(`verified ${sound}/${programs.length}`);
  return sound === programs.length;
}
