# Written by `skillwright sync`. Edit the skills or index/policy.yaml, not this file.
skills_index:
  clarify_requirements:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when a vague software request must become written requirements with numbered acceptance criteria, by asking about what is unclear."
    triggers:
      - "clarify requirements"
      - "acceptance criteria"
      - "requirements document"
      - "澄清需求"
      - "需求分析"
      - "验收标准"
    not_for:
      - "writing the code"
      - "breaking work into tasks"
      - "building something end to end"
    examples:
      - "Write acceptance criteria for a password reset page"
      - "帮我澄清这个导出功能的需求"
    dependencies: []
    output_schema: null
    source: "skills/clarify_requirements/skill.ts"
    fingerprint: "73ee90a107030e53"
  data_cleaner:
    kind: "class"
    version: "1"
    category: "data"
    description: "Use when a CSV or Excel table needs cleaning: it profiles the data, drops duplicate rows, fills missing numbers and categories, and writes a new file with a before-and-after summary."
    triggers:
      - "clean data"
      - "remove duplicates"
      - "duplicate records"
      - "impute"
      - "missing values"
      - "数据清洗"
      - "去重"
      - "缺失值"
    not_for:
      - "charts or statistical analysis"
      - "merging several files"
      - "deleting files or freeing disk space"
    examples:
      - "Dedupe this spreadsheet and fill in the blanks"
      - "My CSV has repeated rows and empty cells, tidy it up"
      - "Profile this dataset and fix its data quality"
      - "把这个表格里重复的行删掉，空值补上"
      - "整理一下这份 Excel 脏数据"
    dependencies: []
    output_schema: {"type":"object","properties":{"file":{"type":"string"},"summary":{"type":"string"},"before":{"type":"object","properties":{"rows":{"type":"number"},"columns":{"type":"number"},"missingCells":{"type":"number"},"missingRate":{"type":"number"},"duplicateRows":{"type":"number"},"duplicateRate":{"type":"number"}},"required":["rows","columns","missingCells","missingRate","duplicateRows","duplicateRate"],"additionalProperties":false},"after":{"type":"object","properties":{"rows":{"type":"number"},"columns":{"type":"number"},"missingCells":{"type":"number"},"missingRate":{"type":"number"},"duplicateRows":{"type":"number"},"duplicateRate":{"type":"number"}},"required":["rows","columns","missingCells","missingRate","duplicateRows","duplicateRate"],"additionalProperties":false},"operations":{"type":"array","items":{"type":"object","properties":{"operation":{"type":"string","enum":["drop_duplicates","drop_column","fill_median","fill_most_common","escape_formulas"]},"column":{"type":"string"},"value":{"type":"string"},"rows":{"type":"number"}},"required":["operation","rows"],"additionalProperties":false}},"columns":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"kind":{"type":"string","enum":["number","category","identifier","date","text"]},"missingRate":{"type":"number"},"missingAfter":{"type":"number"}},"required":["name","kind","missingRate","missingAfter"],"additionalProperties":false}}},"required":["file","summary","before","after","operations","columns"],"additionalProperties":false}
    source: "skills/data_cleaner/skill.ts"
    fingerprint: "632c0c55c842c6b3"
  deliver_project:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when finished code must be handed over with a README, change notes and a checklist of its requirements."
    triggers:
      - "hand over the project"
      - "write the README"
      - "change notes"
      - "交付项目"
      - "交付文档"
      - "变更说明"
    not_for:
      - "deploying or publishing"
      - "sending a report"
      - "changing the code"
    examples:
      - "Write the README and change notes for this project"
      - "整理交付文档和变更说明"
    dependencies: []
    output_schema: null
    source: "skills/deliver_project/skill.ts"
    fingerprint: "c92f342dca57d6c4"
  engineering_workflow:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when a program, feature or bug fix must be built end to end, from a request or an issue to tested, reviewed and documented code."
    triggers:
      - "build a program"
      - "build a feature"
      - "resolve this issue"
      - "end to end"
      - "开发一个"
      - "完整开发流程"
      - "从需求到交付"
    not_for:
      - "only planning, testing or reviewing"
      - "explaining code"
      - "deploying or releasing"
    examples:
      - "Build a command-line tool that counts words, with tests"
      - "从需求到交付，开发一个记账小工具"
    dependencies:
      - "clarify_requirements"
      - "plan_implementation"
      - "implement_task"
      - "verify_project"
      - "review_changes"
      - "deliver_project"
    indirect_dependencies:
      - "review_changes.portion"
    output_schema: null
    source: "skills/engineering_workflow/skill.ts"
    fingerprint: "eed67ec25ff1a921"
  fetch_task_records:
    kind: "class"
    version: "1"
    category: "tracking"
    description: "Use when tasks, issues or tickets must be read from Jira, GitHub, Linear or a tracker's export as plain records, or to see how its columns and statuses are understood."
    triggers:
      - "fetch tasks"
      - "load tickets"
      - "list issues"
      - "task records"
      - "读取任务"
      - "获取任务记录"
      - "拉取工单"
    not_for:
      - "writing a report or a summary"
      - "assigning tickets to people"
      - "cleaning a spreadsheet"
    examples:
      - "Load the tickets in jira.csv as JSON"
      - "把禅道导出的任务读取成记录"
    dependencies: []
    output_schema: {"type":"object","properties":{"tasks":{"description":"the records; empty when they are packed"},"packed":{},"source":{},"mapping":{"description":"the columns that were read, and what each status was taken for"},"notes":{}},"required":["tasks","packed","source","mapping","notes"],"additionalProperties":false}
    source: "skills/fetch_task_records/skill.ts"
    fingerprint: "6dbd736d38174511"
  implement_task:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when one small, well-defined coding task, alone or from a plan, must be written, with its unit tests, in a sandboxed copy of a project."
    triggers:
      - "implement this task"
      - "write the function"
      - "code this"
      - "task from the plan"
      - "实现这个任务"
      - "编写函数"
      - "写代码"
    not_for:
      - "building something end to end"
      - "vague requests"
      - "reviewing code"
    examples:
      - "Implement the task: add a slugify function to utils.py"
      - "实现这个任务：给解析器加上注释支持"
    dependencies: []
    output_schema: null
    source: "skills/implement_task/skill.ts"
    fingerprint: "32a96cdaeb9d9c07"
  large-files:
    kind: "instructions"
    version: "1"
    category: null
    description: "Use when a log, CSV, JSON dump or other text file is too large to read whole: searching, counting, sampling or summarising a big file in parts, without filling the context. 文件太大、无法一次读完时使用：分段读取、搜索、统计或抽样大文件和大日志。"
    triggers: []
    not_for:
      - "compressing or uploading videos, images or archives"
      - "freeing disk space"
    examples: []
    dependencies: []
    output_schema: null
    source: "skills/large-files/SKILL.md"
    fingerprint: "314ca0a4b2f32ca2"
  plan_implementation:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when software work must be broken down into an implementation plan and ordered tasks with dependencies, before any code is written."
    triggers:
      - "implementation plan"
      - "break down into tasks"
      - "technical plan"
      - "实现方案"
      - "拆解任务"
      - "开发计划"
    not_for:
      - "writing the code"
      - "assigning tickets to people"
      - "building something end to end"
    examples:
      - "Break the search feature down into coding tasks"
      - "给这个功能写实现方案并拆解任务"
    dependencies: []
    output_schema: null
    source: "skills/plan_implementation/skill.ts"
    fingerprint: "73f6c3e2f36758c1"
  review_changes:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when code needs an independent review for bugs, security holes and weak tests, or a verdict on each of its acceptance criteria."
    triggers:
      - "code review"
      - "review the changes"
      - "review this code"
      - "代码审查"
      - "代码评审"
      - "审查改动"
    not_for:
      - "fixing the code"
      - "running the tests"
      - "reviewing a document or a person's work week"
    examples:
      - "Review the code in ./billing for bugs"
      - "帮我做一次代码评审"
    dependencies:
      - "review_changes.portion"
    output_schema: null
    source: "skills/review_changes/skill.ts"
    fingerprint: "82a610a0d6ba4b4e"
  slack-formatting:
    kind: "instructions"
    version: "1"
    category: null
    description: "Use when writing or fixing the text of a Slack message, so that it displays properly: converting Markdown to Slack mrkdwn, bold, links, lists, tables, mentions, escaping and Block Kit limits. Also when a bot's message shows stray asterisks, brackets or hashes. It formats text and sends nothing. 把文字或 Markdown 排版、转换成 Slack 消息格式（加粗、链接、列表、表格、转义）。"
    triggers: []
    not_for:
      - "managing accounts, invitations or workspace settings"
      - "sending or scheduling a post"
    examples: []
    dependencies: []
    output_schema: null
    source: "skills/slack-formatting/SKILL.md"
    fingerprint: "9970c4b81fb8e0fc"
  verify_project:
    kind: "class"
    version: "1"
    category: "engineering"
    description: "Use when a project's static checks, unit tests and smoke run must be executed in a sandbox, with the results recorded from exit codes."
    triggers:
      - "run the tests"
      - "verify the project"
      - "smoke test"
      - "运行测试"
      - "跑单元测试"
      - "冒烟测试"
    not_for:
      - "writing or fixing tests"
      - "reviewing code"
      - "checking data files"
    examples:
      - "Run the unit tests in ./api and tell me whether they pass"
      - "跑一下这个项目的单元测试和冒烟测试"
    dependencies: []
    output_schema: null
    source: "skills/verify_project/skill.ts"
    fingerprint: "2f65c09b98465890"
  weekly_report_generator:
    kind: "class"
    version: "1"
    category: "reporting"
    description: "Use when a team needs a weekly report from its task tracker: what shipped last week, what is blocked or overdue, and what is due next."
    triggers:
      - "weekly report"
      - "weekly status update"
      - "weekly summary"
      - "progress report"
      - "周报"
      - "本周总结"
      - "上周工作总结"
    not_for:
      - "a daily, monthly or quarterly report"
      - "日报、月报或季报"
      - "assigning tickets to people"
    examples:
      - "Write last week's report from jira.csv"
      - "根据 TAPD 导出生成上周的周报"
    dependencies:
      - "fetch_task_records"
    output_schema: null
    source: "skills/weekly_report_generator/skill.ts"
    fingerprint: "6fd8ee03a33f9c87"
  work_order_dispatcher:
    kind: "class"
    version: "1"
    category: "operations"
    description: "Use when open work orders or tickets must be assigned to people by skill, shift, leave and spare capacity, urgent ones first."
    triggers:
      - "assign tickets"
      - "dispatch work orders"
      - "who should take"
      - "hand out"
      - "派单"
      - "分给谁"
      - "工单分配"
      - "分派任务"
    not_for:
      - "writing a report"
      - "planning the shifts themselves"
      - "rating one ticket's severity"
      - "写周报"
    examples:
      - "Who should take this ticket?"
      - "Share the unassigned jobs among the technicians on shift"
      - "Balance the new issues across the team's workload"
      - "把今天的工单派给值班的人"
      - "这个任务该交给谁处理"
    dependencies:
      - "fetch_task_records"
      - "classify_work_orders"
    output_schema: {"type":"object","properties":{"summary":{"type":"string"},"assignments":{"type":"array","items":{"type":"object","properties":{"order":{"type":"string"},"title":{"type":"string"},"skills":{"type":"array","items":{"type":"string"}},"urgency":{"type":"string","enum":["urgent","high","medium","low"]},"reason":{"type":"string"},"person":{"type":"string"},"status":{"type":"string","enum":["proposed","assigned"]}},"required":["order","title","skills","urgency","reason","person","status"],"additionalProperties":false}},"unassigned":{"type":"array","items":{"type":"object","properties":{"order":{"type":"string"},"title":{"type":"string"},"skills":{"type":"array","items":{"type":"string"}},"urgency":{"type":"string","enum":["urgent","high","medium","low"]},"reason":{"type":"string"},"cause":{"type":"string","enum":["unknown_kind","no_skill","off_duty","no_capacity","taken","refused"]}},"required":["order","title","skills","urgency","reason","cause"],"additionalProperties":false}},"people":{"type":"array","items":{"type":"object","properties":{"name":{"type":"string"},"available":{"type":"boolean"},"capacity":{"type":"number"},"held":{"type":"number"},"added":{"type":"number"}},"required":["name","available","capacity","held","added"],"additionalProperties":false}},"applied":{"type":"boolean"}},"required":["summary","assignments","unassigned","people","applied"],"additionalProperties":false}
    source: "skills/work_order_dispatcher/skill.ts"
    fingerprint: "3d1a4a1a44bf5491"
