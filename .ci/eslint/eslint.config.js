// The in-page scripts are joined into one function before they run, so they share their top-level names. This reads
// those names from the files: a name that no script declares is undefined, and one that no script uses is unused.

import { readdirSync, readFileSync } from "node:fs";
import js from "@eslint/js";
import { Linter } from "eslint";
import globals from "globals";

const ROOT = new URL("../../", import.meta.url);
const ENGINE = "browserwatch/engines/";

// Returns the names that a script declares at its top level, and those that it takes from outside.
function readScript(path) {
  const linter = new Linter();
  linter.verify(readFileSync(new URL(path, ROOT), "utf8"), { languageOptions: { sourceType: "script" } });
  const scope = linter.getSourceCode()?.scopeManager.globalScope;
  return {
    path,
    declared: scope?.variables.filter(({ defs }) => defs.length).map(({ name }) => name) ?? [],
    used: scope?.through.map(({ identifier }) => identifier.name) ?? [],
  };
}

const scripts = readdirSync(new URL("browserwatch", ROOT), { recursive: true })
  .filter((path) => /\/js\/.+\.js$/.test(path))
  .map((path) => readScript(`browserwatch/${path}`));

// The engine never loads another package's scripts. A script that declares nothing, such as the hooks, runs alone.
const canUse = (user, provider) =>
  user !== provider && user.declared.length > 0 && (provider.path.startsWith(ENGINE) || !user.path.startsWith(ENGINE));

function configFor(script) {
  const provided = scripts.filter((other) => canUse(script, other)).flatMap(({ declared }) => declared);
  const usedElsewhere = scripts.filter((other) => canUse(other, script)).flatMap(({ used }) => used);
  const exported = script.declared.filter((name) => usedElsewhere.includes(name));
  const shared = Object.fromEntries(["browserwatch", ...provided].map((name) => [name, "readonly"]));
  return {
    files: [script.path],
    languageOptions: { sourceType: "script", globals: shared },
    rules: { "no-unused-vars": ["error", { varsIgnorePattern: `^(${exported.join("|").replaceAll("$", "\\$")})$` }] },
  };
}

export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  ...scripts.map(configFor),
];
