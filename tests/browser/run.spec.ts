// What a real gateway cannot be made to do on cue. `sandbox.spec.ts` has the real one.

import type { ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { Editor } from "./support/editor.ts";
import { Site } from "./support/site.ts";
import { expect, test } from "./support/test.ts";
import { example, exampleFile } from "./support/workflows.ts";

/** Makes `site` a gateway with the token `secret`, whose events the test sends. */
function actAsGateway(site: Site, parameters: Record<string, string> = { examples: "/offered" }) {
  const events: string[] = [];
  let stream: ServerResponse | undefined;
  const gateway = {
    jobs: [] as string[],
    send(...news: object[]) {
      for (const line of news.map((event) => `${JSON.stringify(event)}\n`)) {
        events.push(line);
        stream?.write(line);
      }
    },
    finish(outcome: object, published: string[] = []) {
      gateway.send({ event: "finished", outcome, published });
      stream?.end();
    },
    dropStream() {
      stream?.write('{"event": "cut o', () => stream?.destroy());
    },
  };
  site.api = async (call, request, response) => {
    if (request.headers.authorization !== "Bearer secret") return response.writeHead(401).end('{"error": "No."}');
    if (call === "status") return response.end(JSON.stringify({ version: "1", sandbox: true, parameters }));
    if (call === "jobs?once") return response.end(JSON.stringify({ id: `j${gateway.jobs.push(await text(request))}` }));
    if (!call.includes("/events")) return response.writeHead(404).end('{"error": "No."}');
    stream = response;
    return response.write(`\n${events.slice(Number(call.split("from=")[1])).join("")}`);
  };
  return gateway;
}

test("a run shows its steps, and survives a dropped stream and a reload", async ({ editor, site, page }) => {
  const gateway = actAsGateway(site);
  gateway.send({ event: "waiting", reason: "Hive is starting." });
  await editor.visit(`${site.url}#token=secret`);
  await page.keyboard.press("Control+Enter");
  await expect(editor.runPanel).toContainText("Hive is starting.");
  expect(gateway.jobs[0]).toContain("/offered/data/flights");

  gateway.send(
    { event: "step", step: 0, state: "running" },
    { event: "progress", step: 0, fraction: 0.25 },
    { event: "log", step: 0, line: "first" },
    { event: "fromTheFuture" },
  );
  const step = editor.runPanel.getByRole("listitem").first();
  await expect(step.getByRole("progressbar")).toHaveJSProperty("value", 0.25);
  await step.getByRole("img", { name: "running" }).click();
  gateway.dropStream();
  await expect.poll(() => site.calls).toContain("jobs/j1/events?from=5");
  gateway.send({ event: "log", step: 0, line: "second" });
  await expect(step.locator("pre")).toHaveText("first\nsecond\n");

  await page.reload();
  await expect(editor.button("Cancel run")).toBeVisible();
  await expect(step.getByRole("progressbar")).toBeVisible();
  gateway.send({ event: "warning", step: 0, node: "flights", message: "The header differs." });
  gateway.finish({ state: "failed", step: 0, node: "totals", message: "Out of memory.", detail: "Trace" }, ["report"]);
  await expect(editor.runPanel).toContainText("totals: Out of memory. Published: report.");
  await expect(editor.runPanel).toContainText("flights: The header differs.");
  await expect(editor.card("totals").getByRole("img", { name: "failed" })).toBeVisible();
  expect(gateway.jobs).toHaveLength(1);
  await editor.openFile(exampleFile("monthly-sales"));
  await expect(editor.card("totals").getByRole("img", { name: "failed" })).toBeHidden();
});

test("Run asks for missing values, which leave the workflow as it is", async ({ editor, site, page }) => {
  const gateway = actAsGateway(site, {});
  await editor.visit(`${site.url}#token=secret`);
  await editor.button("Run").click();
  await editor.button("Run", editor.dialog).click();
  await expect(editor.dialog).toContainText("examples needs a value");
  await editor.type(editor.dialog.getByLabel("examples"), "/typed");
  await editor.type(editor.dialog.getByLabel("late"), "soon");
  await page.keyboard.press("Enter");
  await expect(editor.dialog.getByRole("alert")).toContainText("soon");
  await editor.type(editor.dialog.getByLabel("late"), "4711");
  await page.keyboard.press("Enter");
  await expect.poll(() => gateway.jobs[0]).toMatch(/\/typed\/data.*4711/s);
  expect(await editor.saved()).toEqual(example("worst-delays"));
});

test("a wrong token is asked for again", async ({ editor, site, page }) => {
  const gateway = actAsGateway(site);
  await editor.visit(`${site.url}#token=stale`);
  await editor.button("Run").click();
  await expect(editor.dialog).toContainText("does not accept the token");
  await page.keyboard.type("secret\n");
  await expect.poll(() => gateway.jobs).toHaveLength(1);
});

test("from a plain file server, Run hands the workflow to a gateway's own editor", async ({
  editor,
  site,
  context,
}) => {
  const elsewhere = await Site.start();
  const gateway = actAsGateway(elsewhere);
  await editor.visit(site.url);
  await editor.type(editor.field("name"), "Carried over");
  await editor.button("Run").click();
  await expect(editor.dialog).toContainText("needs a gateway");
  const opened = context.waitForEvent("page");
  await editor.dialog.getByLabel("Address or token").fill(`${elsewhere.url}#token=secret`);
  await editor.button("Connect").click();
  const there = new Editor(await opened);
  await expect(there.field("name")).toHaveValue("Carried over");
  expect(elsewhere.calls).toEqual([]);
  await there.button("Run").click();
  await expect.poll(() => gateway.jobs).toHaveLength(1);
  elsewhere.stop();
});

test("a gateway that dies gets a clear message", async ({ editor, site }) => {
  actAsGateway(site).send({ event: "waiting", reason: "Queued." });
  await editor.visit(`${site.url}#token=secret`);
  await editor.button("Run").click();
  await expect(editor.runPanel).toContainText("Queued.");
  site.stop();
  await expect(editor.runPanel).toContainText("may still be running", { timeout: 15_000 });
  await editor.button("Run").click();
  await expect(editor.runPanel).toHaveText(/^The gateway does not answer/);
  expect(await editor.saved()).toEqual(example("worst-delays"));
});

test("Run on a broken workflow leads to the error, and sends nothing", async ({ editor, site, open }) => {
  await open({ lonely: { kind: "limit", count: 1 } });
  await editor.button("Run").click();
  await expect(editor.page.getByLabel("Node name")).toHaveValue("lonely");
  expect(site.calls).toEqual([]);
});

test("steps run side by side, with their applications and a failed task's log", async ({ editor, site, page }) => {
  const gateway = actAsGateway(site);
  await editor.visit(`${site.url}#token=secret`);
  await editor.openFile(exampleFile("late-streaks"));
  await page.keyboard.press("Control+Enter");
  await expect(editor.runPanel.getByRole("heading", { name: "MapReduce" })).toBeVisible();
  const { steps } = JSON.parse(gateway.jobs[0] ?? "") as { steps: { action: { kind: string } }[] };
  const [step, other] = ["mapReduce", "pig"].map((kind) => steps.findIndex(({ action }) => action.kind === kind));
  const application = (id: string, url: string, fraction: number) => ({
    event: "application",
    step,
    application: { id, name: "streaks", state: "running", fraction, url },
  });
  gateway.send(
    { event: "step", step, state: "running" },
    { event: "step", step: other, state: "running" },
    application("application_1", `${site.url}cluster`, 0.1),
    application("application_2", "javascript:void(0)", 0.2),
    application("application_1", `${site.url}cluster`, 0.7),
  );
  await expect(editor.runPanel.getByRole("list").getByRole("img", { name: "running" })).toHaveCount(2);
  await expect(editor.runPanel.locator(".application progress").first()).toHaveJSProperty("value", 0.7);
  await expect(editor.runPanel.getByText("application_2")).toBeVisible();
  await expect(editor.runPanel.getByRole("link")).toHaveText(["application_1"]);
  gateway.send({ event: "taskLog", step, application: "application_1", task: "attempt_7", text: "<b>Out of memory" });
  await expect(editor.runPanel.getByRole("region", { name: "Failed task" })).toContainText("attempt_7<b>Out of memory");
});
