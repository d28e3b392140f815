import { setTimeout } from "node:timers/promises";
import type { Page } from "@playwright/test";
import { centre, type Point } from "../../browser/support/editor.ts";
import { expect, test } from "../../browser/support/test.ts";
import { fragment } from "../../browser/support/workflows.ts";
import { record, workflow } from "./figures.ts";

const MOVES = 240;
const FRAME_MS = 1000 / 60;

/** Moves the pressed pointer round a circle, once a frame, and gives the times between the frames that were drawn. */
async function circle(page: Page, start: Point, radius: number): Promise<number[]> {
  const at = (move: number) => {
    const angle = (4 * Math.PI * move) / MOVES;
    return { x: start.x + radius * Math.sin(angle), y: start.y + radius * (1 - Math.cos(angle)) };
  };
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await setTimeout(200);
  const frames = await page.evaluateHandle(() => {
    const stamps: number[] = [];
    const note = (stamp: number) => stamps.push(stamp) && requestAnimationFrame(note);
    requestAnimationFrame(note);
    return stamps;
  });
  const moves: Promise<void>[] = [];
  for (let move = 1; move <= MOVES; move++) {
    moves.push(page.mouse.move(at(move).x, at(move).y));
    await setTimeout(FRAME_MS);
  }
  await Promise.all(moves);
  const stamps = await frames.jsonValue();
  await page.mouse.move(start.x + radius, start.y);
  await page.mouse.up();
  return stamps.slice(1).map((stamp, index) => stamp - (stamps[index] ?? 0));
}

for (const view of ["near", "whole"]) {
  for (const gesture of ["drag", "pan"]) {
    test(`${gesture} in the ${view} view`, async ({ editor, page, site }) => {
      await editor.visit(site.url + fragment(workflow("hive")));
      await editor.find("w125");
      if (view === "whole") await page.keyboard.press("f");
      // The editor's work after an opening is over by then.
      await setTimeout(1500);
      const card = await centre(editor.card("w125"));
      const above = (await editor.card("w125").boundingBox())?.height ?? 0;
      const start = gesture === "drag" ? card : { x: card.x, y: card.y - 0.77 * above };
      const neighbour = await centre(editor.card("s125"));
      record(`${gesture}-${view}`, await circle(page, start, 70));
      expect((await centre(editor.card("w125"))).x).toBeGreaterThan(card.x + 60);
      expect((await centre(editor.card("s125"))).x > neighbour.x + 60).toBe(gesture === "pan");
    });
  }
}
