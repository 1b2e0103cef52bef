// Bundles the report into the Go package that embeds it, with the licences of the libraries inside.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const options = {
  entryPoints: { report: "src/main.ts" },
  outdir: "../internal/report/assets",
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "none",
};

const { metafile } = await build({ ...options, metafile: true, write: false });
const libraries = new Set(Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/([^/]+)/)?.[1] ?? []));
const licences = [...libraries].toSorted().map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`);
await build({ ...options, banner: { js: `/*! This script contains the following libraries.\n\n${licences.join("\n")}*/` } });
await build({ ...options, entryPoints: { report: "src/report.css" } });
