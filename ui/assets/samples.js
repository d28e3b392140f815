// The files of samples, and the worker that reads them. `ui/src/browser/samples.rs` declares these for the page.

const STORE = "samples";
const PATIENCE_SECONDS = 60;

/** The files that this tab has seen, by key. They outlast a full store, and the removal of a node that Undo restores. */
const held = new Map();
let database;

/** Gives the result of the request that `act` makes, once its transaction is on disk. */
async function transact(mode, act) {
  database ??= new Promise((resolve, reject) => {
    const opening = indexedDB.open("drover.samples.1");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  const transaction = (await database).transaction(STORE, mode);
  const request = act(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

async function load(key) {
  const stored = await transact("readonly", (store) => store.get(key)).catch(() => undefined);
  if (stored) held.set(key, stored);
}

export function hold(key, files) {
  held.set(key, files);
}

/** Makes the store hold the samples with these keys, and no others. One that does not fit keeps no other out. */
async function mirror(keys) {
  const stored = await transact("readonly", (store) => store.getAllKeys());
  for (const key of stored.filter((key) => !keys.includes(key))) {
    await transact("readwrite", (store) => store.delete(key));
  }
  const add = async (key) => {
    await transact("readwrite", (store) => store.put(held.get(key), key));
    // The stored copy stays readable when the user's own file changes.
    await load(key);
  };
  await Promise.all(keys.filter((key) => held.has(key) && !stored.includes(key)).map(add));
}

let lastMirror = Promise.resolve();

export function keepOnly(keys) {
  const next = () => mirror([...new Set(keys)]);
  lastMirror = lastMirror.then(next, next);
  return lastMirror;
}

/** The files of each node, given its key. A sample that is lost has none. */
export async function filesOf(keys) {
  await Promise.all([...keys.values()].filter((key) => !held.has(key)).map(load));
  return new Map([...keys].map(([node, key]) => [node, held.get(key) ?? []]));
}

/** A worker that takes one call at a time. After a fault it is ended, and every call fails. */
export class Thread {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #fault;
  #waiting;

  constructor() {
    this.#worker.onmessage = ({ data }) => (data.fault ? this.end(data.fault) : this.#waiting?.resolve(data.answer));
    this.#worker.onerror = () => this.end("The preview could not be loaded");
  }

  ask(call, text, files) {
    const timer = setTimeout(() => this.end(`It took more than ${PATIENCE_SECONDS} seconds`), PATIENCE_SECONDS * 1000);
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      if (this.#fault) reject(this.#fault);
      else this.#worker.postMessage([call, text, files]);
    }).finally(() => clearTimeout(timer));
  }

  end(fault) {
    this.#fault ??= fault;
    this.#worker.terminate();
    this.#waiting?.reject(this.#fault);
  }
}
