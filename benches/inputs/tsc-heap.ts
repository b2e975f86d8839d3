// Run as `tsc-heap.ts TYPESCRIPT FILE`: a real program's heap. The compiler in that folder checks this project and the
// declarations of its packages, as an editor's language server does, and is snapshotted with all that it holds.
import { createRequire } from 'node:module';
import { writeHeapSnapshot } from 'node:v8';

const [folder = '', path] = process.argv.slice(2);
const ts = createRequire(import.meta.url)(folder);
const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, '.');
const program = ts.createProgram(fileNames, { ...options, skipLibCheck: false });
program.getSemanticDiagnostics();
// A stack trace through the compiler makes V8 index its lines. Node 20 would count them for every function.
ts.forEachChild(program.getSourceFiles()[0], () => new Error().stack);
Object.assign(globalThis, { program });
writeHeapSnapshot(path);
