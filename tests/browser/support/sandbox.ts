import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { ROOT } from "./site.ts";

export const PROGRAM = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/drover-gateway");

/** A real gateway with real Hive and Pig, in a temporary home. */
export class Sandbox {
  private constructor(
    /** What the gateway printed: the editor's address with the token. */
    readonly address: string,
    private gateway: ChildProcess,
    private home: string,
  ) {}

  static async start(engines = ["--sandbox"]): Promise<Sandbox> {
    const home = mkdtempSync(join(tmpdir(), "drover-"));
    // With --idle it stops by itself, should the tests be killed.
    const gateway = spawn(PROGRAM, [...engines, "--port", "0", "--idle", "600", "--editor", join(ROOT, "dist")], {
      env: { ...process.env, DROVER_HOME: home },
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(gateway.stdout)) {
      const address = line.match(/http:\S+#token=\S+/)?.[0];
      if (address) return new Sandbox(address, gateway, home);
    }
    throw new Error(`${PROGRAM} ended without printing its address`);
  }

  async stop() {
    if (this.gateway.kill()) await once(this.gateway, "exit");
    rmSync(this.home, { recursive: true, force: true });
  }
}
