// Builds the preview page, which loads dist/module.js at run time as Grafana does.
// Given oldest or newest, it builds /oldest/ or /newest/ instead: the same page on that directory's Grafana libraries.
import { cp, rm } from 'node:fs/promises';
import { resolve } from 'node:path';

import { build } from 'esbuild';

const variant = process.argv[2];
const outdir = `dev/preview/dist/${variant ?? ''}`;
const packages = variant ? `dev/preview/${variant}` : '.';
const libraries = [
  'react',
  'react-dom',
  'rxjs',
  '@emotion/css',
  '@grafana/data',
  '@grafana/runtime',
  '@grafana/schema',
  '@grafana/ui',
];

await rm(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: resolve(packages),
  entryPoints: [resolve('dev/preview/main.tsx')],
  outdir: resolve(outdir),
  bundle: true,
  format: 'esm',
  splitting: true,
  minify: true,
  loader: { '.ttf': 'dataurl' },
  define: { global: 'window', 'process.env.NODE_ENV': '"production"' },
  alias: {
    // An alias is looked up from the working directory, whoever imports it.
    ...Object.fromEntries(libraries.map((name) => [name, name])),
    'react-custom-scrollbars-2': resolve('dev/preview/scrollbars.js'),
  },
  logLevel: 'error',
});
await cp('dev/preview/index.html', `${outdir}/index.html`);
await cp(`${packages}/node_modules/@grafana/ui/dist/public/img`, `${outdir}/public/build/img`, { recursive: true });

// The files that Grafana's styles ask for, which its libraries leave out.
const fonts = {
  'inter/Inter-Regular': 'inter/files/inter-latin-400-normal',
  'inter/Inter-Medium': 'inter/files/inter-latin-500-normal',
  'inter/Inter-Italic': 'inter/files/inter-latin-400-italic',
  'roboto/L0xTDF4xlVMF-BfR8bXMIhJHg45mwgGEFl0_3vrtSM1J-gEPT5Ese6hmHSh0mQ':
    'roboto-mono/files/roboto-mono-latin-400-normal',
};
for (const [name, file] of Object.entries(fonts)) {
  await cp(`node_modules/@fontsource/${file}.woff2`, `${outdir}/public/fonts/${name}.woff2`);
}

// They leave the spinner out too.
const icons = `${outdir}/public/build/img/icons/unicons`;
await cp(`${icons}/sync.svg`, `${icons}/spinner.svg`);
