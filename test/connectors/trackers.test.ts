import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { DateTime } from "luxon";
import { packTasks, readTasks, tasksFromJson, unpackTasks } from "skillwright/connectors";
import { describe, expect, test } from "vitest";
import { tempDir, writeFiles } from "../support/project.js";

const at = (time) => Date.parse(time);

function read(lines, options = {}) {
  const dir = tempDir();
  writeFiles(dir, { "tasks.csv": Array.isArray(lines) ? `${lines.join("\n")}\n` : lines });
  return readTasks(join(dir, "tasks.csv"), { timezone: "UTC", ...options });
}

const fromJson = (value, options = {}) => tasksFromJson(value, { timezone: "UTC", ...options });
const states = ({ tasks }) => tasks.map((task) => task.state);

async function createdOf(dates, options = {}) {
  const { tasks } = await fromJson(
    dates.map((created, id) => ({ id, status: "Open", created })),
    options,
  );
  return tasks.map(({ created }) => created && new Date(created).toISOString().slice(0, 16));
}

describe("each tracker's export", () => {
  const done = {
    state: "done",
    assignee: "dev-1",
    created: at("2026-02-19T19:31Z"),
    finished: at("2026-03-04T09:00Z"),
  };

  test.each([
    [
      "Jira in French",
      "Résumé,Clé de ticket,ID de ticket,État,Personne assignée,Création,Résolu,Catégorie d'état",
      "T,A-1,10,Livré,dev-1,19/févr./26 7:31 PM,04/mars/26 9:00 AM,Terminé",
    ],
    [
      "Jira in Portuguese",
      "Resumo,Chave da item,Status,Responsável,Criado,Resolvido,Categoria do status",
      "T,A-1,Entregue,dev-1,19/fev/26 7:31 PM,04/mar/26 9:00 AM,Itens concluídos",
    ],
    [
      "Jira in German",
      "Zusammenfassung;Vorgangsschlüssel;Status;Zugewiesene Person;Erstellt;Erledigt",
      "T;A-1;Fertig;dev-1;19.02.2026 19:31;04.03.2026 09:00",
    ],
    [
      "Jira in Chinese",
      "概要,问题关键字,状态,经办人,创建日期,已解决",
      "T,A-1,完成,dev-1,19/二月/26 7:31 下午,04/3月/26 9:00 上午",
    ],
    [
      "Linear",
      "ID,Title,Status,Assignee,Created,Started,Completed,Canceled",
      "A-1,T,Live,dev-1,Thu Feb 19 2026 20:31:00 GMT+0100 (Central European Standard Time),,2026-03-04T09:00:00.000Z,",
    ],
    [
      "GitLab",
      "Title,Issue ID,State,Assignee,Created At (UTC),Closed At (UTC)",
      "T,A-1,Closed,dev-1,2026-02-19 19:31:00,2026-03-04 09:00:00",
    ],
    [
      "Azure DevOps",
      "ID,Work Item Type,Title 1,Title 2,Assigned To,State,Created Date,Closed Date",
      "A-1,Bug,,T,dev-1 <dev-1@example.com>,Closed,2/19/2026 7:31:00 PM,3/4/2026 9:00:00 AM",
    ],
    [
      "Redmine",
      "#,Tracker,Status,Subject,Assignee,Created,Closed",
      "A-1,Bug,Closed,T,dev-1,02/19/2026 07:31 PM,03/04/2026 09:00 AM",
    ],
    [
      "Redmine in German",
      "#;Status;Thema;Zugewiesen an;% erledigt;Angelegt;Geschlossen am",
      "A-1;Erledigt;T;dev-1;100;19.02.2026 19:31;04.03.2026 09:00",
    ],
    [
      "Redmine in Japanese",
      "#,ステータス,題名,担当者,作成日,終了日",
      "A-1,終了,T,dev-1,2026/02/19 19:31,2026/03/04 09:00",
    ],
    [
      "Redmine in Brazilian Portuguese",
      "#;Situação;Título;Atribuído para;Criado em;Concluído",
      "A-1;Fechada;T;dev-1;19/02/2026 19:31 h;04/03/2026 09:00 h",
    ],
    [
      "Redmine in Portuguese",
      "#;Estado;Assunto;Atribuído a;Criado;Fechado",
      "A-1;Fechado;T;dev-1;19/02/2026 19:31;04/03/2026 09:00",
    ],
    [
      "Redmine in Dutch",
      "#;Status;Onderwerp;Toegewezen aan;Aangemaakt op;Gesloten",
      "A-1;Gesloten;T;dev-1;19-02-2026 19:31;04-03-2026 09:00",
    ],
    [
      "Redmine in Traditional Chinese, whose 完成日期 is the due date",
      "#,狀態,主旨,被分派者,完成日期,建立日期,結束日期",
      "A-1,已結束,T,dev-1,2026-02-25,2026-02-19 19:31,2026-03-04 09:00",
    ],
    [
      "ZenTao's tasks, whose 最后修改 is a person",
      "编号,任务名称,任务状态,指派给,由谁完成,创建日期,实际完成,最后修改,最后修改日期",
      "A-1,T,已关闭,Closed,dev-1,2026-02-19 19:31,2026-03-04 09:00,dev-2,",
    ],
    [
      "ZenTao in Traditional Chinese",
      "編號,任務名稱,任務狀態,指派給,創建日期,實際完成",
      "A-1,T,已完成,dev-1,2026-02-19 19:31,2026-03-04 09:00",
    ],
    [
      "ZenTao in English",
      "ID,Name,Status,AssignedTo,FinishedBy,Created Date,Actual End,Closed",
      "A-1,T,Closed,Closed,dev-1,2026-02-19 19:31,2026-03-04 09:00,2026-03-11 09:00",
    ],
    ["TAPD", "ID,标题,状态,处理人,创建时间,完成时间", "A-1,T,已实现,dev-1;,2026-02-19 19:31:00,2026-03-04 09:00:00"],
    [
      "ZenTao",
      "Bug编号,Bug标题,Bug状态,指派给,解决者,解决方案,创建日期,解决日期,截止日期",
      "A-1,T,已关闭(#closed),Closed,dev-1,已解决,2026-02-19 19:31,2026-03-04 09:00,0000-00-00",
    ],
  ])("%s", async (_, header, row) => {
    expect((await read([header, row])).tasks).toMatchObject([{ id: "A-1", title: "T", ...done }]);
  });

  test("a word can mean something else in one tracker", async () => {
    expect(states(await read(["ID,Name,Status,FinishedBy,Closed Reason", "1,T,Waiting,,"]))).toEqual(["todo"]);
    expect(states(await read(["ID,Name,Status", "1,T,Waiting"]))).toEqual(["blocked"]);
  });

  test("a task that was closed as put off did not ship, and an open one stays open", async () => {
    const found = await read([
      "ID,标题,状态,解决方法",
      "1,T,已关闭,延期解决",
      "2,U,挂起,延期解决",
      "3,V,已关闭,已解决",
    ]);
    expect(states(found)).toEqual(["cancelled", "blocked", "done"]);
  });

  test("a row with little in it is still a task, and a file of nothing but remarks is refused", async () => {
    const titles = async (...lines) => (await read(lines, { openOnly: true })).tasks.map(({ title }) => title);
    expect(await titles("id,title", "1,Leak", "two,Lamp", ",Door", "4,404", "Total,4")).toEqual([
      "Leak",
      "Lamp",
      "Door",
      "404",
    ]);
    expect(await titles("title", "Leak", "Lamp")).toEqual(["Leak", "Lamp"]);
    expect(await titles("title,priority", "Leak,High", "Lamp,")).toEqual(["Leak", "Lamp"]);
    expect(await titles("id,title,status", "1,Leak,Open", "2,Lamp,", "Total,2,")).toEqual(["Leak", "Lamp"]);
    await expect(titles("id,title,status", "Nothing was found,,")).rejects.toThrow(/No row .* looks like a task/);
  });

  test("GitLab puts commas between people", async () => {
    const { tasks } = await read(["Title,State,Assignee,Assignee Username", 'T,Open,"dev-1, dev-2","d1, d2"']);
    expect(tasks[0].assignee).toBe("dev-1; dev-2");
  });

  test("an export that ends at its tracker's default limit may be partial", async () => {
    const issues = (length) =>
      Array.from({ length }, (_, number) => ({ number, title: "T", state: "OPEN", createdAt: "2026-03-04" }));
    const partial = [{ kind: "partial" }];
    expect((await read(JSON.stringify(issues(30)))).notes).toMatchObject(partial);
    expect((await read(JSON.stringify(issues(31)))).notes).toEqual([]);
    expect((await fromJson(issues(30))).notes).toEqual([]);
    const redmine = ["#,Subject,Status", ...issues(500).map(({ number }) => `${number},T,New`)];
    expect((await read(redmine)).notes).toMatchObject(partial);
  });

  test("a zone in the header goes before `timezone`", async () => {
    const { tasks } = await read(["Title,State,Created At (UTC)", "T,Open,2026-03-08 16:30:00"], {
      timezone: "Asia/Shanghai",
    });
    expect(tasks[0].created).toBe(at("2026-03-08T16:30Z"));
  });

  test("GitHub's API and the gh command", async () => {
    const issue = { id: 99, number: 1, title: "T", url: "https://api.example/1", html_url: "https://example.com/1" };
    const { tasks, notes } = await fromJson([
      {
        ...issue,
        state: "open",
        assignees: [{ login: "dev-1" }, { login: "dev-2" }],
        labels: [{ name: "P0" }, { name: "status: blocked" }],
        milestone: { title: "M", state: "closed", due_on: "2026-03-06T08:00:00Z" },
      },
      { number: 2, title: "U", state: "closed", state_reason: "not_planned", closed_at: "2026-03-04T09:00:00Z" },
      { number: 3, title: "V", state: "closed", pull_request: {} },
    ]);
    expect(tasks).toMatchObject([
      {
        id: "1",
        state: "blocked",
        priority: "urgent",
        assignee: "dev-1; dev-2",
        due: "2026-03-06",
        url: issue.html_url,
      },
      { id: "2", state: "cancelled", finished: at("2026-03-04T09:00Z") },
    ]);
    expect(notes).toEqual([{ kind: "pull_requests", count: 1, examples: [] }]);
    const listed = [
      { number: 1, title: "T", state: "CLOSED", stateReason: "COMPLETED", closedAt: "0001-01-01T00:00:00Z" },
    ];
    const fromPowerShell = await read(Buffer.from(`\uFEFF${JSON.stringify(listed)}`, "utf16le"));
    expect(fromPowerShell.tasks).toEqual([{ id: "1", title: "T", status: "CLOSED", state: "done" }]);
  });

  test("Jira's API, with a page that is not the last", async () => {
    const paragraph = (text) => ({ type: "paragraph", content: [{ type: "text", text }] });
    const fields = {
      summary: "T",
      status: { name: "Live", statusCategory: { key: "done" } },
      issuetype: { name: "Bug" },
      assignee: { displayName: "dev-1" },
      labels: ["a", "b"],
      created: "2026-02-19T20:31:00.000+0100",
      resolutiondate: "2026-03-04T09:00:00.000+0000",
      description: { type: "doc", content: [paragraph("One."), paragraph("Two.")] },
    };
    const page = {
      isLast: false,
      issues: [{ id: "10", key: "A-1", self: "https://jira.example/rest/api/3/issue/10", fields }],
    };
    const { tasks, notes } = await fromJson(page, { descriptions: true });
    expect(tasks).toMatchObject([
      {
        ...done,
        id: "A-1",
        type: "Bug",
        labels: ["a", "b"],
        url: "https://jira.example/browse/A-1",
        description: "One.\nTwo.",
      },
    ]);
    expect(notes).toMatchObject([{ kind: "partial" }]);
    expect((await fromJson(page)).tasks[0]).not.toHaveProperty("description");
  });

  test("Linear's API", async () => {
    const nodes = [
      {
        id: "9f",
        identifier: "A-1",
        title: "T",
        state: { name: "Nope", type: "canceled" },
        priority: 0,
        canceledAt: "2026-03-04T09:00:00Z",
      },
      {
        id: "8e",
        identifier: "A-2",
        title: "U",
        state: { name: "Oven", type: "started" },
        priority: 1,
        labels: { nodes: [{ name: "x" }] },
      },
    ];
    expect((await fromJson({ data: { issues: { nodes, pageInfo: { hasNextPage: false } } } })).tasks).toEqual([
      { id: "A-1", title: "T", status: "Nope", state: "cancelled", finished: at("2026-03-04T09:00Z") },
      { id: "A-2", title: "U", status: "Oven", state: "in_progress", priority: "urgent", labels: ["x"] },
    ]);
  });

  test("in Asana only the completion date makes a task done", async () => {
    const rows = ["1,T,Backlog,2026-03-04,Off track", "2,U,Done,,On track", "3,V,Ideas for later,,Complete"];
    expect(states(await read(["Task ID,Name,Section/Column,Completed At,Status", ...rows]))).toEqual([
      "done",
      "in_progress",
      "todo",
    ]);
  });
});

describe("what done means", () => {
  const header = "Key,Status,Status Category,Resolution,Resolved,Status Category Changed";

  test("the option, then a cancelled word, then the category, then the status", async () => {
    const found = await read(
      [
        header,
        "A-1,Parked,Done,Won't Do,,",
        "A-2,Closed,Done,Won't Do,,",
        "A-3,Resolved,In Progress,Done,2026-03-04,",
        "A-4,Resolved,,,,",
        "A-5,Frobbed,,Fixed,2026-03-04,",
        "A-6,On Hold,In Progress,,,",
        "A-7,Closed - Duplicate,,,,",
        "A-8,Not done,,,,",
        "A-9,✅ Done,,,,",
      ],
      { statuses: { parked: "todo" } },
    );
    expect(states(found)).toEqual([
      "todo",
      "cancelled",
      "in_progress",
      "done",
      "unknown",
      "blocked",
      "cancelled",
      "unknown",
      "done",
    ]);
    expect(found.notes).toEqual([{ kind: "unknown_status", count: 2, examples: ["Frobbed", "Not done"] }]);
    expect(found.mapping.statuses).toContainEqual({ status: "Closed", state: "cancelled", by: "resolution", count: 1 });
    expect(found.mapping.columns).toMatchObject({ id: ["Key"], finished: ["Resolved"] });
  });

  test("a completion is dated by Resolved, else by the category's change, else not at all", async () => {
    const { tasks } = await read([
      header,
      "A-1,Done,,,2026-03-04,2026-03-05",
      "A-2,Done,,,,2026-03-05",
      "A-3,Done,,,,",
      "A-4,Open,,,2026-03-04,",
    ]);
    expect(tasks.map((task) => task.finished)).toEqual([at("2026-03-04"), at("2026-03-05"), undefined, undefined]);
  });
});

describe("dates", () => {
  test.each([
    "2026-03-04 15:05",
    "2026/3/4 15:05:00",
    "04/Mar/26  3:05 PM",
    "Mar 4, 2026, 3:05 p.m.",
    "Wednesday, March 4th 2026 at 3:05pm",
    "4 de marzo de 2026 15:05",
    "4. März 2026 15:05 Uhr",
    "4 марта 2026 г. 15:05",
    "2026年3月4日 下午3:05",
    "2026. 3. 4. 오후 3:05",
    "04.03.2026 15:05",
    "2026-03-04T16:05:00+01:00",
    "2026-03-04 07:05:00 PST",
    "2026-03-04 15:05:00 +0000 UTC",
    "46085.628472",
    "1772636700000",
  ])("%s", async (text) => expect(await createdOf([text])).toEqual(["2026-03-04T15:05"]));

  test("seconds and their fractions are kept", async () => {
    const times = ["2026-03-08T23:59:59.999Z", "2026-03-08T23:59:08.1234567+08:00", "2026-03-08T00:00:01.001-0330"];
    const { tasks } = await fromJson(times.map((created, id) => ({ id, status: "Open", created })));
    expect(tasks.map((task) => task.created)).toEqual(times.map(at));
  });

  test("one telling date settles the others, wherever it stands", async () => {
    expect(await createdOf(["2026-01-02", "03/04/2026", "N/A", "13/04/2026", "05/04/2026"])).toEqual([
      "2026-01-02T00:00",
      "2026-04-03T00:00",
      undefined,
      "2026-04-13T00:00",
      "2026-04-05T00:00",
    ]);
    expect(await createdOf(["03/04/26", "04/13/26"])).toEqual(["2026-03-04T00:00", "2026-04-13T00:00"]);
    expect(await createdOf(["03/03/2026"])).toEqual(["2026-03-03T00:00"]);
  });

  test("nothing is guessed", async () => {
    await expect(createdOf(["03/04/2026"])).rejects.toThrow(/entry 1: "03\/04\/2026".*`dateOrder`/);
    await expect(createdOf(["13/04/2026", "04/13/2026"])).rejects.toThrow(/entry 2: .*`dateOrder` "dmy"/);
    await expect(read(["编号,状态,创建时间", "1,新建,26/03/15"])).rejects.toThrow(/"ymd"/);
    for (const text of ["2026-02-30", "last week", "2026-03-04 25:00", "2026-03-04 09:00 CST", "4 March"]) {
      await expect(createdOf(["2026-03-04", text])).rejects.toThrow(/entry 2: .* is not a date.*`columns.created`/);
    }
  });

  test("a due date is the day as written, in no zone", async () => {
    const { tasks } = await fromJson([{ id: 1, status: "Open", due: "2026-03-06T23:00:00-08:00" }], {
      timezone: "Asia/Tokyo",
    });
    expect(tasks[0].due).toBe("2026-03-06");
  });

  test("any wall-clock time, in any spelling and zone, is the instant that Luxon gives", async () => {
    const zones = fc.constantFrom(
      "UTC",
      "Europe/Berlin",
      "America/New_York",
      "Australia/Lord_Howe",
      "Asia/Kathmandu",
      "America/Santiago",
    );
    const spellings = fc.constantFrom("dd/MMM/yy h:mm a", "d MMMM yyyy HH:mm", "yyyy-MM-dd'T'HH:mm", "d/M/yyyy H:mm");
    const minutes = fc.array(fc.integer({ min: 0, max: 5_000_000 }), { minLength: 20, maxLength: 40 });
    const property = fc.asyncProperty(
      zones,
      spellings,
      fc.constantFrom("en", "fr", "es", "pt", "de", "it", "ru"),
      minutes,
      async (zone, spelling, locale, offsets) => {
        const times = offsets
          .map((minutes) => DateTime.fromISO("2018-01-01", { zone, locale }).plus({ minutes }))
          .filter((time) => time.getPossibleOffsets().length === 1);
        const records = times.map((time, id) => ({ id, status: "Open", created: time.toFormat(spelling) }));
        const { tasks } = await fromJson(records, { timezone: zone, dateOrder: "dmy" });
        expect(tasks.map((task) => task.created)).toEqual(times.map((time) => time.toMillis()));
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 60 });
  });

  test("around a clock change", async () => {
    const times = ["2026-03-29 01:59", "2026-03-29 02:30", "2026-03-29 03:00", "2026-10-25 02:30", "2026-10-25 03:00"];
    expect(await createdOf(times, { timezone: "Europe/Berlin" })).toEqual([
      "2026-03-29T00:59",
      "2026-03-29T01:30",
      "2026-03-29T01:00",
      "2026-10-25T00:30",
      "2026-10-25T02:00",
    ]);
  });
});

describe("rows", () => {
  test("joined exports count each task once, and say what was left out", async () => {
    const header = "Issue key,Summary,Status,Updated";
    const found = await read([
      header,
      "A-1,T,Done,2026-03-05",
      header,
      "A-1,T2,Open,2026-03-01",
      "A-2,U,Open,2026-03-01",
      "Generated by Jira",
    ]);
    expect(states(found)).toEqual(["done", "todo"]);
    expect(found.notes).toEqual([
      { kind: "not_tasks", count: 2, examples: ["3", "6"] },
      { kind: "repeated", count: 1, examples: ["A-1"] },
    ]);
  });

  test("two projects' number 1 are two tasks", async () => {
    const { tasks } = await read(["number,title,state,created_at", "1,T,open,2026-03-01", "1,U,open,2026-03-02"]);
    expect(tasks).toHaveLength(2);
  });

  test("long ids that a spreadsheet rounded to one value don't merge their tasks", async () => {
    const { tasks } = await read([
      "ID,Name,Status,Created",
      "1.2E+15,T,Open,2026-03-01",
      "1.2E+15,U,Open,2026-03-01",
      "7.0,V,Open,",
    ]);
    expect(tasks.map(({ id }) => id)).toEqual(["row-2", "row-3", "7"]);
  });

  test("columns can be named, and a wrong or missing one lists the choices", async () => {
    const lines = ["Work,Stage,Logged", "T,Done,2026-03-04"];
    await expect(read(lines)).rejects.toThrow(/status.*`columns`.*Work, Stage, Logged/);
    await expect(read(lines, { columns: { status: "Phase" } })).rejects.toThrow(/no column "Phase"/);
    const { tasks } = await read(lines, { columns: { title: "Work", status: "stage", created: "Logged" } });
    expect(tasks).toEqual([{ id: "row-2", title: "T", status: "Done", state: "done", created: at("2026-03-04") }]);
  });

  test("only http and https make a link", async () => {
    const records = [{ id: "A 1", status: "Open", url: "javascript:alert(1)" }];
    expect((await fromJson(records)).tasks[0].url).toBeUndefined();
    expect((await fromJson(records, { link: "https://example.com/{id}" })).tasks[0].url).toBe(
      "https://example.com/A%201",
    );
  });

  test("packing keeps any text, and no tasks at all", () => {
    const text = fc.string({ unit: fc.constantFrom("a", "\x7f", "\n", "中"), maxLength: 2 });
    const task = fc.record({ id: text, title: text, status: text, state: fc.constant("todo") });
    const property = fc.property(fc.array(task, { maxLength: 4 }), (tasks) => {
      expect(unpackTasks({ packed: packTasks(tasks) })).toEqual(tasks);
    });
    fc.assert(property, { seed: 6, numRuns: 300 });
  });

  test("records survive packing, and read back as themselves", async () => {
    const word = fc.stringMatching(/^[A-Z中é][a-z7]{5,8}x$/);
    const row = fc.tuple(
      word,
      fc.constantFrom("Done", "Open", "Rejected", "Odd"),
      fc.option(word),
      fc.option(word),
      fc.constantFrom("", "P0", "Low"),
      fc.constantFrom("", "2026-03-04 09:00"),
    );
    const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 400, size: "max" }), async (rows) => {
      const lines = rows.map((cells, index) => [`A-${index}`, ...cells, cells[5], cells[5]]);
      const { tasks } = await read(
        stringify([
          ["Key", "Title", "Status", "Assignee", "Labels", "Priority", "Created", "Resolved", "Due"],
          ...lines,
        ]),
      );
      expect(unpackTasks({ packed: JSON.parse(JSON.stringify(packTasks(tasks))) })).toEqual(tasks);
      expect((await fromJson(tasks)).tasks).toEqual(tasks);
    });
    await fc.assert(property, { seed: 5, numRuns: 15 });
  });
});
