import { Option, type Command } from "commander";
import type { IncidentsOptions } from "./incidents-command";
import { databaseOption } from "./options";

export function addIncidentsCommand(program: Command): void {
  program
    .command("incidents")
    .description("list the incidents that a dashboard has stored, or show one")
    .argument("[id]", "an incident's id")
    .addOption(databaseOption())
    .option("--cluster <name>", "only incidents with this cluster at either end")
    .option("--link <name>", "only incidents on this Link")
    .option("--mirror <namespace/name>", "only incidents that affected this mirror")
    .option("--code <code>", "only incidents with this finding")
    .option("--status <status>", "only incidents that were failing, degraded or at-risk at their worst")
    .option("--state <state>", "only incidents that are ongoing, or ended")
    .option("--since <time>", "only incidents that lasted past this time, date or age, such as 12h or 7d")
    .option("--until <time>", "only incidents that started before this time, date or age")
    .option("--limit <count>", "how many to list", "50")
    .addOption(
      new Option("-o, --output <format>", "markdown and snapshot are for one incident")
        .choices(["text", "json", "markdown", "snapshot"])
        .default("text"),
    )
    .action(async (id: string | undefined, options: IncidentsOptions) => {
      const { incidentsCommand } = await import("./incidents-command");
      await incidentsCommand(id, options);
    });
}
