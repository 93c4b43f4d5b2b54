// Bundles the review page, so that it needs no network and its view library need not be installed.
import { build } from "esbuild";

await build({
  entryPoints: [
    { in: "src/review/page/main.tsx", out: "page" },
    { in: "src/review/page/page.css", out: "page" },
  ],
  outdir: "dist/review",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "error",
});
