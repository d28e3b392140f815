import start from "./editor.js";
import { loadLanguage, t } from "./words.js";

// After a trap or a stack overflow, the Rust side can no longer speak for itself.
function reportCrash(cause) {
  const isCrash = cause instanceof WebAssembly.RuntimeError || cause instanceof RangeError;
  if (!isCrash || document.getElementById("crash")) return;
  const banner = Object.assign(document.createElement("p"), { id: "crash", className: "banner error", role: "alert" });
  banner.textContent = t("Drover has hit a bug. Reload the page: the last autosave of your workflow is under Open.");
  document.body.prepend(banner);
  sessionStorage.setItem("drover.tab-crashed.1", "yes");
}

addEventListener("error", (event) => reportCrash(event.error));
addEventListener("unhandledrejection", (event) => reportCrash(event.reason));

// Where the browser allows no service worker, the editor works all the same while it is online.
const keepOffline = () => navigator.serviceWorker?.register("offline.js").catch(console.warn);

await loadLanguage();
start().then(keepOffline, (cause) => {
  reportCrash(cause);
  const placeholder = document.getElementById("loading");
  if (placeholder) placeholder.textContent = t("Drover could not start: {cause}").replace("{cause}", () => cause);
});
