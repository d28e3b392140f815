import type { Page } from "@playwright/test";
import { drop, paste } from "./support/drop.ts";
import { expect as baseExpect, test } from "./support/test.ts";
import { fragment, type Workflow } from "./support/workflows.ts";

// A debug build is slow to start on a busy machine.
const expect = baseExpect.configure({ timeout: 30_000 });
test.describe.configure({ timeout: 180_000 });

/** Names, keys and terms that a Chinese page has too. */
const KEPT = new RegExp(
  "^(Drover|English|Hive|HiveQL|Pig|Latin|Java|Jar|jar|Map|MapReduce|Mapper|Combiner|Reduce|Reducer|Hadoop|SerDe|Unix|" +
    "Bag|bag|manifest|mapred|gzip|anti|Mac|Ctrl|Cmd|Shift|Enter|Esc|Escape|Tab|Delete|" +
    "inner|int|bigint|string|unknown|http|token|WordMapper|word|total|[A-Z]+)$",
);

const SHOP: Workflow = {
  drover: 1,
  name: "商店",
  nodes: {
    订单: { kind: "read", location: "/订单", columns: ["城市", "数量"].map((name) => ({ name, type: "int" })) },
    大单: { kind: "where", inputs: ["订单"], condition: "`数量` > 1" },
    结果: { kind: "store", inputs: ["大单"], location: "/结果" },
  },
};

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const card = (page: Page, name: string) => page.locator(`[data-node="${name}"]`);

/** The texts that have other Latin words than the kept ones, outside code and what the workflow itself holds. */
async function english(page: Page): Promise<string[]> {
  const texts = await page.evaluate(() => {
    const elements = [...document.body.querySelectorAll("*")].filter((it) => !it.closest("code, .lines, .backdrop"));
    const isValue = (element: Element) => element.getAttribute("value") === element.textContent;
    return elements.flatMap((element) => [
      ...["title", "aria-label", "placeholder"].map((name) => element.getAttribute(name) ?? ""),
      ...[...element.childNodes].filter((it) => it instanceof Text && !isValue(element)).map((it) => it.textContent),
    ]);
  });
  // A name with a digit, such as `where_1`, is a node's, and what follows ` · ` is a field's path or a date.
  const words = (text: string) => text.replace(/`[^`]*`| · .*|\w+\.(java|csv)/g, "").match(/\b[A-Za-z]+\b/g) ?? [];
  return [...new Set(texts.filter((text) => words(text ?? "").some((word) => !KEPT.test(word))))] as string[];
}

test.describe("in a Chinese browser", () => {
  test.use({ locale: "zh-CN" });

  test("every form and dialog is in Chinese", async ({ editor, page, site }) => {
    const audit = async (state: string) => expect.soft(await english(page), state).toEqual([]);
    await page.goto(site.url + fragment({ drover: 1, nodes: {} }));
    await expect(page.getByRole("heading", { name: "从“读取”开始" })).toBeVisible();
    await expect(page.locator("html")).toHaveAttribute("lang", "zh-Hans");
    await audit("an empty page");

    const components = await page.getByRole("navigation", { name: "组件" }).getByRole("button").all();
    expect(components.length).toBeGreaterThan(20);
    for (const component of components) {
      await component.click();
      await expect(editor.cards).toHaveCount(1);
      await audit(await component.innerText());
      await button(page, "撤销").click();
    }
    for (const name of ["分享", "快捷键", "查找节点", "运行"]) {
      await button(page, name).first().click();
      await expect(editor.dialog).toBeVisible();
      await audit(name);
      await page.keyboard.press("Escape");
    }

    await page.locator(".frame").dblclick({ position: { x: 20, y: 20 } });
    for (const typed of ["关联", "join"]) {
      await page.getByRole("combobox", { name: "输入组件名称" }).fill(typed);
      await expect(editor.dialog.getByRole("option").first()).toContainText("将左、右两个输入的行配对");
    }
    await page.keyboard.press("Escape");
    await button(page, "打开").click();
    await expect(editor.dialog).toContainText("把增量合并到拉链表");
  });

  test("a mistake typed through an input method is explained and mended", async ({ editor, page, site }) => {
    await page.goto(site.url + fragment(SHOP));
    await card(page, "大单").click({ timeout: 30_000 });
    const [condition, input] = [editor.field("nodes.大单.condition"), await page.context().newCDPSession(page)];
    await editor.type(condition, "0 < `");
    for (const text of ["s", "shu", "shu'mu"]) {
      await input.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
      await expect(condition).toHaveValue(`0 < \`${text}`);
    }
    await input.send("Input.insertText", { text: "数目" });
    await page.keyboard.type("`");
    const form = page.getByRole("complementary", { name: "属性面板" });
    await expect(form).toContainText("没有列 数目。 是否想写 数量？此处的列有 城市, 数量。");
    await expect(page.getByRole("region", { name: "问题" })).toContainText("1 个问题");
    expect(await english(page)).toEqual([]);
    await button(page, "修复").click();
    await expect(editor.script).toContainText("0 < `数量`");

    await editor.type(condition, "ab");
    await expect(page.getByRole("note", { name: "函数签名" })).toContainText("绝对值。");
    await editor.type(condition, "array(1)['<b>']");
    await expect(form).toContainText("数组下标必须是");
  });

  test("rows, notes, an import and a refusal are in Chinese, and the user's words are not", async ({ page, site }) => {
    await page.goto(`${site.url}#w1=cut`);
    await expect(page.getByRole("alert")).toHaveText(/^无法打开“链接”。此链接不完整或已损坏。请重新复制/);
    await button(page, "新建").click();
    const canvas = page.getByRole("region", { name: "画布" });
    await drop({ "t1.csv": "城市;编号;日期\nRun;007;01/02/2024\nSelect;008;02/02/2024\nRun\n" }, canvas);
    const sample = page.getByRole("group", { name: "样本" });
    await expect(sample).toContainText("第 2 行：编号 保持为文本，因为 007 以零或加号开头");
    await expect(sample).toContainText("不完整的行有 1 个字段，而不是 3 个：Run。");
    await expect(page.getByRole("tabpanel", { name: "数据" })).toContainText("用这些数据正式运行同样会失败");
    expect(await english(page)).toEqual([expect.stringMatching(/^：有一行.*该行内容：Run。$/)]);

    await button(page, "新建").click();
    await drop({ "t2.csv": "城市,数量\nRun,1\nSelect,\n" }, canvas);
    await expect(page.getByRole("cell")).toHaveText(["Run", "1", "Select", "NULL"]);
    await page.getByRole("columnheader").getByRole("button").last().click();
    await expect(page.getByRole("region", { name: "数量 的概况" })).toContainText("1 个 NULL，1 个不同值");

    await paste("SELECT a1 FROM t3;\nSELEC 1;", canvas);
    await expect(page.getByRole("tabpanel", { name: "导入" })).toContainText(
      /1 处错误。.*第 2 行第 1 列.*没有以 SELEC 开头/,
    );
  });
});

test.describe("with a service worker", () => {
  test.use({ serviceWorkers: "allow" });

  test("the switch keeps all work, is remembered, and needs no server", async ({ editor, page, site }) => {
    const asked: string[] = [];
    page.on("request", (request) => asked.push(request.url()));
    await editor.visit(site.url + fragment(SHOP));
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
    expect(asked.filter((address) => address.includes("zh-Hans"))).toEqual([]);
    site.stop();

    await editor.card("大单").click();
    await editor.type(editor.field("nodes.大单.condition"), "false");
    await editor.button("中文").click();
    await expect(button(page, "English")).toBeFocused();
    await expect(page.getByRole("textbox", { name: "条件" })).toHaveValue("false");
    await button(page, "撤销").click();
    await expect(editor.script).toContainText("`数量` > 1");
    const before = await card(page, "结果").boundingBox();
    await editor.drag(card(page, "结果"), { x: 500, y: 330 });
    expect(await card(page, "结果").boundingBox()).not.toEqual(before);

    await page.reload();
    await button(page, "English").click({ timeout: 30_000 });
    await expect(page.locator("html")).toHaveAttribute("lang", "en");
    expect((await editor.saved()).nodes).toEqual(SHOP.nodes);
  });
});
