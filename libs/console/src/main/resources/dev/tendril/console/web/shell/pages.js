import { AgentsPage } from "../agents/page.js";
import { AlertsPage } from "../alerts/page.js";
import { HealthPage } from "../health/page.js";
import { HierarchiesPage } from "../hierarchies/page.js";
import { KeysPage } from "../keys/page.js";
import { MapPage } from "../map/page.js";
import { SourcesPage } from "../sources/page.js";
import { SubjectsPage } from "../subjects/page.js";
import { WorkbenchPage } from "../workbench/page.js";

/** @import { FunctionComponent } from "preact" */
/** @import { IconName } from "../shared/icon.js" */
/** @import { Params } from "./route.js" */

/**
 * In the order of the menu. An admin sees all; `also` names the one other role that sees a page.
 * @type {{name: string, title: string, icon: IconName, view: FunctionComponent<{params: Params}>, also?: string}[]}
 */
export const PAGES = [
  { name: "map", title: "Map", icon: "map", view: MapPage, also: "partner" },
  { name: "alerts", title: "Alerts", icon: "bell", view: AlertsPage, also: "partner" },
  { name: "workbench", title: "Workbench", icon: "query", view: WorkbenchPage, also: "partner" },
  { name: "subjects", title: "Subjects", icon: "subject", view: SubjectsPage, also: "partner" },
  { name: "sources", title: "Sources", icon: "upload", view: SourcesPage },
  { name: "hierarchies", title: "Hierarchies", icon: "tree", view: HierarchiesPage, also: "partner" },
  { name: "agents", title: "Agents", icon: "antenna", view: AgentsPage },
  { name: "keys", title: "Keys", icon: "key", view: KeysPage, also: "issuer" },
  { name: "health", title: "Health", icon: "pulse", view: HealthPage },
];
