import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { AxeBuilder } from "@axe-core/playwright";
import { PROGRAM } from "./support/sandbox.ts";
import { ROOT, Site } from "./support/site.ts";
import { test as base, expect } from "./support/test.ts";
import { fragment } from "./support/workflows.ts";

const ON_PIG = fragment({
  drover: 1,
  engine: "pig",
  nodes: {
    rows: { kind: "read", location: "/data/in", columns: [{ name: "n", type: "int" }] },
    save: { kind: "store", inputs: ["rows"], location: "/data/out" },
  },
});

interface Company {
  url: string;
  token: string;
  audited: () => string;
}

/** A real gateway with the user alice, which lets `site` call. Its Pig only says whom it runs for. */
const test = base.extend<{ company: Company }>({
  company: async ({ site }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "drover-"));
    const [users, pig, home] = [join(folder, "users.toml"), join(folder, "pig"), join(folder, "home")];
    const [, token = "", , digest] = execFileSync(PROGRAM, ["token"], { encoding: "utf8" }).split(/\s+/);
    writeFileSync(users, `users.alice = { code = true, tokens = ["${digest}"] }`);
    writeFileSync(pig, '#!/bin/sh\necho "Pig ran for $HADOOP_PROXY_USER" >&2; exit 1', { mode: 0o755 });
    const options = ["--users", users, "--pig", pig, "--editor", join(ROOT, "dist"), "--port", "0", "--watch-stdin"];
    const gateway = spawn(PROGRAM, [...options, "--allow-origin", new URL(site.url).origin], {
      env: { ...process.env, DROVER_HOME: home },
      stdio: ["pipe", "pipe", "inherit"],
    });
    const [url] = await once(createInterface(gateway.stdout), "line");
    await use({ url, token, audited: () => readFileSync(join(home, "audit.log"), "utf8") });
    if (gateway.kill()) await once(gateway, "exit");
    rmSync(folder, { recursive: true, force: true });
  },
});

test("a user signs in with a token, which no link can do for them, and out again", async ({
  editor,
  page,
  company,
}) => {
  await editor.visit(`${company.url}${ON_PIG}&token=${company.token}`);
  await editor.button("Run").click();
  await editor.dialog.getByLabel("Token", { exact: true }).fill("drover_0");
  await editor.button("Sign in").click();
  await expect(editor.dialog).toContainText("does not accept this token");
  await editor.dialog.getByLabel("Token", { exact: true }).fill(company.token);
  await editor.button("Sign in").click();
  await expect(editor.runPanel).toContainText("Pig ran for alice");

  await page.reload();
  await editor.button("Sign out alice").click();
  await expect.poll(company.audited).toContain("sign-out");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(company.token);
  await editor.button("Run").click();
  await expect(editor.dialog).toContainText("Sign in to");
});

test("an editor on a plain file server runs on a gateway that allows its origin", async ({ editor, site, company }) => {
  const stranger = await Site.start();
  const connect = async (from: Site, address: string) => {
    from.connectsTo = "http://127.0.0.1:*";
    await editor.visit(from.url + ON_PIG);
    await editor.button("Run").click();
    await editor.dialog.getByLabel("Address or token").fill(address);
    await editor.button("Connect").click();
  };
  await connect(stranger, company.url);
  await expect(editor.dialog).toContainText(`--allow-origin ${new URL(stranger.url).origin}`);
  await editor.dialog.getByLabel("Address or token").fill("http://drover.invalid");
  await editor.button("Connect").click();
  await expect(editor.dialog).toContainText("begins with https://");
  stranger.stop();

  await connect(site, company.url);
  await editor.dialog.getByLabel("Token", { exact: true }).fill(company.token);
  const calls = site.calls.length;
  await editor.button("Sign in").click();
  await expect(editor.runPanel).toContainText("Pig ran for alice");
  expect(site.calls).toHaveLength(calls);
});

// The gateway's own tests sign in to a real directory.
test("a password is exchanged for a token, and is not kept", async ({ editor, site, page }) => {
  const bearers: unknown[] = [];
  site.api = async (call, request, response) => {
    const answer = (status: number, body: object) => response.writeHead(status).end(JSON.stringify(body));
    if (call !== "sign-in") {
      bearers.push(request.headers.authorization);
      return request.headers.authorization ? answer(503, { error: "Busy" }) : answer(401, { error: "Who?" });
    }
    if (request.method === "GET") return answer(200, { users: true, password: true });
    const { user, password } = (await json(request)) as Record<string, string>;
    if (password !== " right é") return answer(401, { error: "the name or the password is wrong" });
    return answer(200, { token: "drover_1", user: { name: user, mayRunCode: false } });
  };
  await editor.visit(site.url);
  await editor.button("Run").click();
  await editor.dialog.getByLabel("User").fill("bob");
  await editor.dialog.getByLabel("Password").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(editor.dialog).toContainText("the name or the password is wrong");
  expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  await editor.dialog.getByLabel("Password").fill(" right é");
  await page.keyboard.press("Enter");
  await expect(editor.button("Sign out bob")).toBeVisible();
  await expect.poll(() => bearers.at(-1)).toBe("Bearer drover_1");
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain("right é");
});
