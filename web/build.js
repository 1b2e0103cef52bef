// Bundles each report into the Go package that embeds it, with the licences of the libraries inside.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const options = {
  outdir: "../internal/analysis/report/assets",
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
};

async function bundle(name, script, style) {
  const scriptOptions = { ...options, entryPoints: { [name]: script } };
  const { metafile } = await build({ ...scriptOptions, metafile: true, write: false });
  const libraries = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/([^/]+)/)?.[1] ?? []));
  const licences = [...libraries].toSorted().map((library) => `${library}\n\n${readFileSync(`node_modules/${library}/LICENSE`, "utf8")}`);
  await build({ ...scriptOptions, banner: { js: `/*! This script contains the following libraries.\n\n${licences.join("\n")}*/` } });
  await build({ ...options, entryPoints: { [name]: style } });
}

await bundle("report", "src/main.ts", "src/report.css");
await bundle("sweep", "src/sweep/main.ts", "src/sweep/sweep.css");
