// Serves the viewer, and the files named here and no others, on loopback.
import { once } from 'node:events';
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, sep } from 'node:path';
import { pipeline } from 'node:stream';
import { usageError } from '../../client/commands.ts';
import { reasonOf } from './files.ts';

const SITE_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};

interface Serving {
  site: string;
  files?: { path: string; name: string }[];
  port?: number;
  /** A first path segment without which nothing is served. */
  secret?: string;
}

export async function serveViewer({ site, files = [], port = 0, secret }: Serving) {
  const root = secret ? `/${secret}/` : '/';
  const fileUrls = files.map(({ name }, index) => `files/${index}/${encodeURIComponent(name)}`);
  // A request is only ever looked up here, never joined to a folder.
  const routes = new Map<string, { path: string; type?: string }>();
  for (const name of readdirSync(site, { recursive: true, encoding: 'utf8' })) {
    routes.set(root + name.replaceAll(sep, '/'), { path: join(site, name), type: SITE_TYPES[extname(name)] });
  }
  routes.set(root, { path: join(site, 'index.html'), type: SITE_TYPES['.html'] });
  for (const [index, { path }] of files.entries()) routes.set(root + fileUrls[index], { path });

  const server = createServer((request, response) => {
    // Another site can point its own name at 127.0.0.1, and would then count as our origin.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(request.headers.host ?? '')) return response.writeHead(403).end();
    if (request.method !== 'GET' && request.method !== 'HEAD') return response.writeHead(405).end();
    const route = routes.get(request.url?.split('?')[0] ?? '');
    const stat = route && statSync(route.path, { throwIfNoEntry: false });
    if (!route || !stat?.isFile()) return response.writeHead(404).end();
    response.writeHead(200, {
      'content-type': route.type ?? 'application/octet-stream',
      'content-length': stat.size,
      'cache-control': 'no-store',
      'cross-origin-resource-policy': 'same-origin',
      'x-content-type-options': 'nosniff',
    });
    if (request.method === 'HEAD' || stat.size === 0) return response.end();
    pipeline(createReadStream(route.path, { end: stat.size - 1, highWaterMark: 1 << 20 }), response, () => undefined);
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (thrown) {
    throw usageError(`port ${port} cannot be used: ${reasonOf(thrown)}`);
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${root}`, fileUrls, server };
}
