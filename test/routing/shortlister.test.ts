import fc from "fast-check";
import { createShortlister } from "skillwright/routing";
import { expect, test } from "vitest";
import { dispatch, fillers, monthly, weekly, wordFor } from "./skills.js";

const shortlister = createShortlister([
  weekly,
  monthly,
  dispatch,
  { name: "getHTTPStatus", description: "Pings a server." },
  { name: "cv", description: "Écrit un résumé.", examples: ["履歴書を作って", "이력서 작성"] },
  { name: "airquality", description: "Smog." },
]);

test.each([
  ["帮我写一下周报", "weekly_report"],
  ["这个工单派单给谁", "dispatch"],
  ["assigning tickets", "dispatch"],
  ["WEEKY REPORT", "weekly_report"],
  ["ｈｔｔｐ status", "getHTTPStatus"],
  ["my resume", "cv"],
  ["履歴書", "cv"],
  ["이력서를", "cv"],
  ["what is the quality of the air", "airquality"],
])("%s finds %s", (request, name) => {
  expect(shortlister.shortlist(request, 1)).toMatchObject([{ name }]);
});

test("with nothing in common, there are no candidates", () => {
  for (const request of ["", "?!", "zzz", "constructor"]) expect(shortlister.shortlist(request, 5)).toEqual([]);
  expect(createShortlister([]).shortlist("report", 5)).toEqual([]);
  expect(createShortlister([weekly]).shortlist("report", 5)).toHaveLength(1);
});

test("K7: each of 500 skills can be found", () => {
  const skills = fillers(500);
  const large = createShortlister(skills);
  expect(skills.map((_, at) => large.shortlist(`see to my ${wordFor(at)}`, 1)[0]?.name)).toEqual(
    skills.map(({ name }) => name),
  );
  expect(large.shortlist("records", 1000)).toHaveLength(500);
});

test("a shortlist is the head of the whole ranking, with scores from 0 to 1", () => {
  const text = fc
    .array(fc.constantFrom("the", "report", "reports", "周报", "a", "42", "ticket", ""))
    .map((words) => words.join(" "));
  fc.assert(
    fc.property(fc.array(text, { maxLength: 40, size: "max" }), text, fc.nat(12), (descriptions, request, k) => {
      const { shortlist } = createShortlister(descriptions.map((description, at) => ({ name: `s${at}`, description })));
      const scores = shortlist(request, 100).map(({ score }) => score);
      expect(shortlist(request, k)).toEqual(shortlist(request, 100).slice(0, k));
      expect(scores).toEqual(scores.filter((score) => score > 0 && score <= 1).sort((a, b) => b - a));
    }),
    { seed: 11 },
  );
});
