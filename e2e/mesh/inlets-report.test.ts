import { recordInletsReport } from "./inlets-report";

recordInletsReport("inlets-report", "current");
