// A STAND-IN for a caller's proxy. The lab redirects its pod's connections to the mirror here.
import { createServer } from "node:net";
import { splice } from "./splice";
import { throughGateway } from "./through-gateway";

createServer((caller) => splice(caller, throughGateway())).listen(4140, "127.0.0.1");
