import type { Json } from "../../util/json.js";
import type { RowView } from "../view.js";

export interface FormProps {
  row: RowView;
  onLabel(answer: Json): void;
}
