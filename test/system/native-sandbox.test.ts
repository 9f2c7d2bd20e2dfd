import { sandboxContract } from "../support/sandbox-contract.js";

sandboxContract("native");
