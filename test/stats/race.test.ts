import { expect, test } from "vitest";
import { mean, Race } from "../../src/stats/index.ts";
import { seededRandom } from "../../src/stats/random.ts";

function finish(scores, tolerance = 0.02) {
  const race = new Race({ entrants: scores.length, size: scores[0].length, range: [0, 1], tolerance });
  while (!race.isSettled)
    for (const entrant of race.waitingFor()) race.add(entrant, scores[entrant][race.count(entrant)]);
  return race;
}

test("ends on any field, and seldom picks one that is more than the tolerance behind", () => {
  const random = seededRandom("race");
  let wrong = 0;
  for (let run = 0; run < 300; run++) {
    const size = 1 + Math.floor(random() * 200);
    const rates = Array.from({ length: 2 + (run % 5) }, () => 0.5 + 0.3 * random());
    const scores = rates.map((rate) => Array.from({ length: size }, () => Number(random() < rate)));
    const means = scores.map((values) => mean(values));
    if (Math.max(...means) - means[finish(scores).leader] > 0.02 + 1e-9) wrong++;
  }
  expect(wrong).toBeLessThanOrEqual(15);
});

test("takes a paused entrant up again when the lead passes to one that hasn't seen it off", () => {
  const scoresOf = (score) => Array.from({ length: 2000 }, (_, at) => score(at));
  // The second ties with the first, which pauses it. The third is far behind both at first, and then overtakes.
  const steady = scoresOf(() => 0.5);
  const late = scoresOf((at) => (at < 600 ? 0.5 + (at % 2 ? 0.5 : -0.5) : at % 2 ? 1 : 0.3));
  const race = new Race({ entrants: 3, size: 2000, range: [0, 1], tolerance: 0.02 });
  const scores = [steady, steady, late];
  const states = [];
  while (!race.isSettled) {
    for (const entrant of race.waitingFor()) race.add(entrant, scores[entrant][race.count(entrant)]);
    if (states.at(-1) !== race.running.includes(1)) states.push(race.running.includes(1));
  }
  expect([race.leader, states.slice(0, 3)]).toEqual([2, [true, false, true]]);
});
