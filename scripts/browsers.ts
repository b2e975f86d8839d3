// Finds or installs the browsers that tests and benchmarks drive.
import { existsSync } from 'node:fs';
import { fail, findProgram, say, succeeds } from './shell.ts';

const isRoot = process.getuid?.() === 0;
const ifExists = (path: string) => (existsSync(path) ? path : undefined);

export const findChromium = () =>
  process.env.CHROMIUM ??
  findProgram('chromium', 'chromium-browser', 'google-chrome') ??
  ifExists('/Applications/Google Chrome.app/Contents/MacOS/Google Chrome');

export const findChromedriver = () => process.env.CHROMEDRIVER ?? findProgram('chromedriver');

export const findFirefox = () =>
  process.env.FIREFOX ??
  findProgram('firefox-esr', 'firefox') ??
  ifExists('/Applications/Firefox.app/Contents/MacOS/firefox');

export const findWebKitDriver = () => process.env.WEBKIT_DRIVER ?? findProgram('WebKitWebDriver');

export const findXvfb = () => process.env.XVFB ?? findProgram('Xvfb');

/** Keeps a test browser from contacting anything but the page. Chromium refuses to start sandboxed as root. */
export const CHROMIUM_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...(isRoot ? ['--no-sandbox'] : []),
];

const BROWSERS = {
  chromium: { find: findChromium, variable: 'CHROMIUM' },
  'chromium-driver': { find: findChromedriver, variable: 'CHROMEDRIVER' },
  'firefox-esr': { find: findFirefox, variable: 'FIREFOX' },
  'webkit2gtk-driver': { find: findWebKitDriver, variable: 'WEBKIT_DRIVER' },
  xvfb: { find: findXvfb, variable: 'XVFB' },
};

/** As Debian names it. */
type Package = keyof typeof BROWSERS;

/** Answers those that are still missing. */
function install(packages: Package[]): Package[] {
  const missing = () => packages.filter((name) => !BROWSERS[name].find());
  if (missing().length > 0 && isRoot && findProgram('apt-get')) {
    say(`Installing ${missing().join(', ')} with apt-get`);
    process.env.DEBIAN_FRONTEND = 'noninteractive';
    succeeds('apt-get', 'update', '-qq');
    succeeds('apt-get', 'install', '-qq', '--yes', '--no-install-recommends', ...missing(), 'fonts-liberation');
  }
  return missing();
}

const advice = (name: Package) => `${name} is missing. Install it, or set ${BROWSERS[name].variable} to its path.`;

export function needBrowsers(...packages: Package[]): void {
  for (const name of install(packages)) fail(advice(name));
}

/** WebKitGTK is for Linux alone, so its tests are skipped where it cannot be had. */
export function wantWebKit(): void {
  for (const name of install(['webkit2gtk-driver', 'xvfb'])) say(`The tests in WebKit are skipped: ${advice(name)}`);
}
