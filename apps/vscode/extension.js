// Starts `hako lsp` for Hakorune documents.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { registerDebugger } = require("./debugging");

/**
 * @param {import("vscode").ExtensionContext} context
 * @returns {Promise<void>}
 */
exports.activate = (context) => {
  const command = workspace.getConfiguration("hako").get("path", "hako");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "hako" }));
  const client = new LanguageClient("hako", "Hakorune", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(client, ...registerDebugger(command));
  return client.start();
};
