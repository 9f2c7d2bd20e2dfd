import { ask, call, Skill, type Step } from "skillwright";
import { assignTasks, requireAssignable } from "skillwright/connectors";
import { z } from "zod";
import FetchTaskRecords from "../fetch_task_records/skill.js";
import { ClassifyWorkOrders } from "./classify.js";
import { dispatch } from "./dispatch.js";
import { batchesToRead, openOrders } from "./orders.js";
import { approvalQuestion, outcomeOf } from "./outcome.js";
import { readPeople } from "./people.js";
import { Input, Output } from "./schemas.js";

type At<K extends WorkOrderDispatcher["procedure"][number] | "terminate"> = Step<WorkOrderDispatcher, K>;

export default class WorkOrderDispatcher extends Skill {
  readonly name = "work_order_dispatcher";
  readonly description =
    "Use when open work orders or tickets must be assigned to people by skill, shift, leave and spare capacity, urgent ones first.";
  readonly notFor = ["writing a report", "planning the shifts themselves", "rating one ticket's severity", "写周报"];
  readonly category = "operations";
  readonly triggers = [
    "assign tickets",
    "dispatch work orders",
    "who should take",
    "hand out",
    "派单",
    "分给谁",
    "工单分配",
    "分派任务",
  ];
  readonly examples = [
    "Who should take this ticket?",
    "Share the unassigned jobs among the technicians on shift",
    "Balance the new issues across the team's workload",
    "把今天的工单派给值班的人",
    "这个任务该交给谁处理",
  ];
  readonly dependencies = [FetchTaskRecords, ClassifyWorkOrders];
  readonly input = Input;
  readonly output = Output;
  readonly procedure = [
    "read_people",
    "fetch_orders",
    "classify_orders",
    "assign",
    "request_approval",
    "write_back",
  ] as const;

  async read_people(step: At<"read_people">) {
    // A source that can't be written should fail now, not after somebody has approved.
    if (step.input.apply) await requireAssignable(step, step.input.orders as string);
    return readPeople(step);
  }

  fetch_orders({ input: { orders, timezone, format } }: At<"fetch_orders">) {
    return call(FetchTaskRecords, { ...format, source: orders, timezone, openOnly: true, descriptions: true });
  }

  classify_orders({ read_people: people, fetch_orders }: At<"classify_orders">) {
    return call(batchesToRead(fetch_orders.tasks, people).map((batch) => call(ClassifyWorkOrders, batch)));
  }

  assign({ input, clock, read_people: people, fetch_orders: { tasks, source }, classify_orders }: At<"assign">) {
    const now = input.at ? new Date(input.at) : clock.now();
    const orders = openOrders(tasks, people, classify_orders, { now, timezone: source.timezone });
    return dispatch(orders, people, tasks, now);
  }

  request_approval({ input, assign: plan }: At<"request_approval">) {
    if (!input.apply || plan.assignments.length === 0) return false;
    // Shifts end and work moves, so an old proposal is not written.
    return ask({ question: approvalQuestion(plan), answer: z.boolean(), deadline: "8h", default: false });
  }

  write_back(step: At<"write_back">) {
    const writes = step.assign.assignments.map(({ order, person }) => ({ id: order, person }));
    return step.request_approval ? assignTasks(step, step.input.orders as string, writes) : null;
  }

  terminate({ assign: plan, write_back }: At<"terminate">) {
    return outcomeOf(plan, write_back);
  }
}
