// The web worker that infers Reads, computes rows and imports scripts. `samples.js` is the page's end of it.

import start, { importScript, infer, Previewer } from "./preview.js";

const started = start();
let previewer;

const calls = {
  import: (_, files) => importScript(files),
  infer: (_, files) => infer(files),
  open(workflow, samples) {
    previewer?.free();
    previewer = new Previewer(workflow, samples);
    return "null";
  },
  count: (output) => previewer.count(output),
  rows: (output) => previewer.rows(output),
};

addEventListener("message", async ({ data: [call, text, files] }) => {
  try {
    await started;
    postMessage({ answer: calls[call](text, files) });
  } catch (cause) {
    postMessage({ fault: `The preview has stopped: ${cause}` });
  }
});
