import { ask, Skill, type Step } from "skillwright";
import { chooseFills } from "./fills.js";
import { profileSource } from "./profile.js";
import { Input, Output } from "./schemas.js";
import { locate, requireUnchanged } from "./source.js";
import { sparseColumns, sparseQuestion } from "./sparse.js";
import { summarise } from "./summary.js";
import { requireFreeTarget, writeCleaned } from "./write.js";

type At<K extends DataCleaner["procedure"][number] | "terminate"> = Step<DataCleaner, K>;

export default class DataCleaner extends Skill {
  readonly name = "data_cleaner";
  readonly description =
    "Use when a CSV or Excel table needs cleaning: it profiles the data, drops duplicate rows, fills missing numbers and categories, and writes a new file with a before-and-after summary.";
  readonly notFor = ["charts or statistical analysis", "merging several files", "deleting files or freeing disk space"];
  readonly category = "data";
  readonly triggers = [
    "clean data",
    "remove duplicates",
    "duplicate records",
    "impute",
    "missing values",
    "数据清洗",
    "去重",
    "缺失值",
  ];
  readonly examples = [
    "Dedupe this spreadsheet and fill in the blanks",
    "My CSV has repeated rows and empty cells, tidy it up",
    "Profile this dataset and fix its data quality",
    "把这个表格里重复的行删掉，空值补上",
    "整理一下这份 Excel 脏数据",
  ];
  readonly input = Input;
  readonly output = Output;
  readonly procedure = ["profile", "ask_about_sparse_columns", "choose_fills", "write_file"] as const;

  profile(step: At<"profile">) {
    requireFreeTarget(step);
    return profileSource(locate(step), step.input);
  }

  ask_about_sparse_columns({ input, profile }: At<"ask_about_sparse_columns">) {
    const sparse = sparseColumns(profile);
    if (sparse.length > 0 && input.sparseColumns === "ask") return ask(sparseQuestion(profile, sparse));
    return Object.fromEntries(sparse.map(({ label }) => [label, input.sparseColumns]));
  }

  choose_fills(step: At<"choose_fills">) {
    return chooseFills(locate(step), step.profile, step.ask_about_sparse_columns);
  }

  async write_file(step: At<"write_file">) {
    await requireUnchanged(locate(step), step.profile);
    return writeCleaned(step, locate(step), step.profile, step.choose_fills);
  }

  terminate({ profile, choose_fills, write_file }: At<"terminate">) {
    return summarise(profile, choose_fills, write_file);
  }
}
