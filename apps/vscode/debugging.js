// Starts `hako debug` for each debugging session.

const { debug, window, DebugAdapterExecutable } = require("vscode");

/**
 * @param {string} command The hako executable.
 * @returns {import("vscode").Disposable[]}
 */
exports.registerDebugger = (command) => [
  debug.registerDebugAdapterDescriptorFactory("hako", {
    createDebugAdapterDescriptor: (session) =>
      new DebugAdapterExecutable(command, ["debug"], { cwd: session.workspaceFolder?.uri.fsPath }),
  }),
  debug.registerDebugConfigurationProvider("hako", {
    // Without a launch.json the configuration is empty, and the open file is debugged.
    resolveDebugConfiguration: (_folder, configuration) =>
      !configuration.request && window.activeTextEditor?.document.languageId === "hako"
        ? { ...configuration, type: "hako", request: "launch", name: "This file", program: "${file}" }
        : configuration,
  }),
];
