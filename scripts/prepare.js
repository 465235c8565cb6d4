// npm runs this before it packs the checkout, as for `npm pack` or an install from git, and also after an install
// within the checkout, where there is nothing to do.
//
// To prepare a clone, npm runs `npm install` in it, and lets that inherit --global and --prefix. In a global install
// from git, this inner install therefore replaces the very folder that the outer one is filling. Two things make that
// harmless. package.json bundles one small dependency, because npm unpacks a package with a bundle before it writes
// anything else. And where the inner install leaves a link, `undoInnerLink` takes it back.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { bootstrap } from "./bootstrap.js";
import { ROOT } from "./steps.js";

const { npm_command: command = "", npm_config_local_prefix: project = ROOT } = process.env;
const isCheckout = (/** @type {string} */ path) => existsSync(path) && realpathSync(path) === realpathSync(ROOT);

/** The outer install would unpack through the link into the clone, and then delete the clone. */
function undoInnerLink() {
  const { _PACOTE_NO_PREPARE_: isInner, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!isInner || !prefix || !name) return;
  const installed = join(prefix, "lib", "node_modules", name);
  if (!isCheckout(installed)) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

undoInnerLink();
if (["pack", "publish"].includes(command) || !isCheckout(project)) {
  // These belong to the install that wants the package, not to the one that fetches its build tools.
  for (const name of Object.keys(process.env)) {
    if (/^npm_config_(global|location|prefix|local_prefix|omit|dry_run|install_links|json)$/i.test(name))
      delete process.env[name];
  }
  bootstrap();
}
