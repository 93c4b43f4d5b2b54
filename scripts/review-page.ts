// Bundles the review page, so that it needs no network and its view library need not be installed.
import { build } from "esbuild";

await build({
  entryPoints: [
    { in: "src/page/browser/main.tsx", out: "page" },
    { in: "src/page/browser/page.css", out: "page" },
  ],
  outdir: "dist/page/browser",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "error",
});
