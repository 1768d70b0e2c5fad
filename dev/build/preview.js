// Builds the preview page, which loads dist/module.js at run time as Grafana does.
import { cp, rm } from 'node:fs/promises';

import { build } from 'esbuild';

const outdir = 'dev/preview/dist';

await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: ['dev/preview/main.tsx'],
  outdir,
  bundle: true,
  format: 'esm',
  splitting: true,
  minify: true,
  loader: { '.ttf': 'dataurl' },
  define: { global: 'window', 'process.env.NODE_ENV': '"production"' },
  alias: { 'react-custom-scrollbars-2': './dev/preview/scrollbars.js' },
  logLevel: 'error',
});
await cp('dev/preview/index.html', `${outdir}/index.html`);
await cp('node_modules/@grafana/ui/dist/public/img', `${outdir}/public/build/img`, { recursive: true });
