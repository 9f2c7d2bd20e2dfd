import { Directory, type Place } from "../directory.js";
import { GitHub } from "./github.js";
import { Jira } from "./jira.js";
import { Linear } from "./linear.js";
import { sourceSchema } from "./settings.js";
import type { OpenSource, TaskSource } from "./source.js";

export class SourceDirectory extends Directory {
  constructor(place: Place) {
    super("source", place);
  }

  open(name: string): OpenSource {
    const own = this.own<TaskSource>(name, "fetch");
    if (own) return { name, type: "custom", secrets: [], source: own };
    const settings = this.settings(name, sourceSchema);
    const source =
      settings.type === "github"
        ? new GitHub(name, settings)
        : settings.type === "linear"
          ? new Linear(name, settings)
          : new Jira(name, settings);
    return { name, type: settings.type, secrets: source.api.secrets, source };
  }
}
