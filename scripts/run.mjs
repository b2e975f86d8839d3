// The entry of `npm start`, `npm test` and the rest. Plain JavaScript, since it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
if (!Object.keys(devDependencies).every((name) => existsSync(`node_modules/${name}`))) {
  // npm prepares a git URL's clone with the same `--global`, and would leave a link to the clone that it then deletes.
  if (process.env.npm_config_global === 'true') {
    console.error('✗ npm cannot build this in a global install. Run `npm pack` on its URL, and install that tarball.');
    process.exit(1);
  }
  console.error('» Installing the npm packages');
  const { status } = spawnSync('npm ci --ignore-scripts --include=dev', { stdio: 'inherit', shell: true });
  if (status !== 0) process.exit(1);
}

const { status } = spawnSync(process.execPath, ['--import', 'tsx', 'scripts/tasks.ts', ...process.argv.slice(2)], {
  stdio: 'inherit',
});
process.exit(status ?? 1);
