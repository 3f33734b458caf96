// The entry for browsers.
import { start } from "./engine.js";
import { compile } from "./fetch.js";

export * from "./api.js";

/** Fetches the wasm, by default from beside this script. In a browser, wait for it before any other call. */
export async function init(address: string | URL = new URL("stenope.wasm", import.meta.url)): Promise<void> {
  await start(await compile(address));
}
