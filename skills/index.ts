export { default as DataCleaner } from "./data_cleaner/skill.js";
export { default as FetchTaskRecords } from "./fetch_task_records/skill.js";
export { default as WeeklyReportGenerator } from "./weekly_report_generator/skill.js";
