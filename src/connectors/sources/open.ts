import { z } from "zod";
import { Directory, type Place } from "../directory.js";
import type { OpenSource, TaskSource } from "./source.js";

export class SourceDirectory extends Directory {
  constructor(place: Place) {
    super("source", place);
  }

  open(name: string): OpenSource {
    const source = this.own<TaskSource>(name, "fetch") ?? this.settings(name, z.never());
    return { name, type: "custom", secrets: [], source };
  }
}
