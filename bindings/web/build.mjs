// Bundles src/ into dist/, beside the two wasm files.
import { copyFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { buildLessons } from "./lessons.mjs";

const common = { bundle: true, target: "es2022", charset: "utf8", absWorkingDir: import.meta.dirname };
const build = (name, file, options) => buildSync({ ...common, entryPoints: [`src/${name}.ts`], outfile: `dist/${file}`, ...options });

/** A worker's code goes into its owner's script as text. */
function withWorker(name, options) {
  return { WORKER: JSON.stringify(build(`worker/${name}`, "worker.js", { minify: true, write: false, ...options }).outputFiles[0].text) };
}

const [inNode, inBrowser] = [withWorker("node", { platform: "node" }), withWorker("browser")];
build("node", "node.mjs", { platform: "node", format: "esm", define: inNode });
build("node", "node.cjs", { platform: "node", define: { ...inNode, "import.meta.dirname": "__dirname" } });
build("browser", "browser.mjs", { format: "esm", define: inBrowser });
build("view/main", "view.js", { define: inBrowser, minify: true });
build("lab/main", "lab.js", { define: inBrowser });
for (const name of ["lab.html", "lab.css"]) copyFileSync(`${import.meta.dirname}/src/lab/${name}`, `${import.meta.dirname}/dist/${name}`);
for (const name of ["LICENSE-APACHE", "LICENSE-FONT", "LICENSE-MIT", "NOTICES.md"]) {
  copyFileSync(`${import.meta.dirname}/../../${name}`, `${import.meta.dirname}/dist/${name}`);
}
buildLessons(`${import.meta.dirname}/../../docs`, `${import.meta.dirname}/dist/lessons`);
