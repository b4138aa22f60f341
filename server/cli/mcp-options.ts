import type { Command } from "commander";
import { withImpersonation } from "./impersonation";
import type { McpOptions } from "./mcp-command";
import { databaseOption, withCommonOptions } from "./options";

export function addMcpCommand(program: Command, packageRoot: string): void {
  withImpersonation(withCommonOptions(program.command("mcp")))
    .description("serve read-only tools to an assistant, by MCP on standard input and output")
    .addOption(databaseOption())
    .action(async (options: McpOptions) => {
      const { mcpCommand } = await import("./mcp-command");
      await mcpCommand(options, packageRoot);
    });
}
