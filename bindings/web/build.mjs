// Bundles src/ into dist/, beside the wasm.
import { copyFileSync } from "node:fs";
import { buildSync } from "esbuild";

const common = { bundle: true, target: "es2022", charset: "utf8", absWorkingDir: import.meta.dirname };
const build = (name, file, options) => buildSync({ ...common, entryPoints: [`src/${name}.ts`], outfile: `dist/${file}`, ...options });

build("node", "node.mjs", { platform: "node", format: "esm" });
build("node", "node.cjs", { platform: "node", define: { "import.meta.dirname": "__dirname" } });
build("browser", "browser.mjs", { format: "esm" });

// The worker is text inside its page's script: a page may not start one from another site's address.
const worker = build("page/worker", "worker.js", { minify: true, write: false }).outputFiles[0].text;
const define = { WORKER: JSON.stringify(worker) };
build("page/view", "view.js", { define, minify: true });
build("lab/main", "lab.js", { define });
for (const name of ["lab.html", "lab.css"]) copyFileSync(`${import.meta.dirname}/src/lab/${name}`, `${import.meta.dirname}/dist/${name}`);
