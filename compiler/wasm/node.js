// Node's `fetch` cannot read files, so the module is loaded here, and a later `init()` finds nothing to do.
import { readFileSync } from "node:fs";
import { initSync } from "./pkg/drover.js";

initSync({ module: readFileSync(new URL("pkg/drover_bg.wasm", import.meta.url)) });

export * from "./pkg/drover.js";
export { default } from "./pkg/drover.js";
