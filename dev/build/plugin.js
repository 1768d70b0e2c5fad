// Builds the front end, and everything else in dist/ that is not the back end.
import { cp, readFile, writeFile } from 'node:fs/promises';

import { build } from 'esbuild';

import manifest from '../../package.json' with { type: 'json' };

// Grafana supplies these to an AMD module, so one build runs on its React 18 and its React 19.
const shared = [
  'react',
  'react/jsx-runtime',
  'rxjs',
  '@emotion/css',
  '@grafana/data',
  '@grafana/runtime',
  '@grafana/ui',
];
const names = JSON.stringify(shared);

await build({
  entryPoints: ['src/module.ts'],
  outfile: 'dist/module.js',
  bundle: true,
  format: 'cjs',
  target: 'es2022',
  minify: true,
  sourcemap: true,
  external: shared,
  banner: {
    js: `define(${names},function(...libraries){const module={},require=name=>libraries[${names}.indexOf(name)];`,
  },
  footer: { js: 'return module.exports});' },
});

const template = await readFile('plugin.json', 'utf8');
const today = new Date().toISOString().slice(0, 10);
await writeFile('dist/plugin.json', template.replace('%VERSION%', manifest.version).replace('%TODAY%', today));
await cp('src/img', 'dist/img', { recursive: true });
await cp('src/dashboards', 'dist/dashboards', { recursive: true });
await cp('LICENSE', 'dist/LICENSE');
await cp('src/README.md', 'dist/README.md'); // Grafana shows it as the plugin's page
