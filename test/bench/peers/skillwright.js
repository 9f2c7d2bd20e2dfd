import { createRuntime, Skill } from "skillwright";
import { Input, STEPS, work } from "./work.js";

class Five extends Skill {
  name = "five";
  description = "Use to measure five steps.";
  input = Input;
  procedure = STEPS;
  first({ input }) {
    return work("first", input);
  }
  second({ first }) {
    return work("second", first);
  }
  third({ second }) {
    return work("third", second);
  }
  fourth({ third }) {
    return work("fourth", third);
  }
  fifth({ fourth }) {
    return work("fifth", fourth);
  }
}

export async function open(store) {
  const runtime = createRuntime({ skills: [Five], store });
  return { run: async (input) => (await runtime.runSkill("five", { input })).artifacts.fifth, close: runtime.close };
}
