export { tableFromJson } from "./json.js";
export { openTable, readTable } from "./read.js";
export {
  placeOf,
  type Row,
  TABLE_LIMITS,
  type Table,
  type TableHead,
  type TableOptions,
  type TableStream,
} from "./table.js";
