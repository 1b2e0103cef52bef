// What package sweeppage writes. Go leaves out a list that is empty.

export interface KeyData {
  name: string;
  values: string[];
  /** The values in base units, if they can share a numeric axis. */
  numbers?: number[];
}

export interface Point {
  choice: number[];
  status: string;
  reason?: string;
  results: (number | null)[];
  command: string;
  /** Those of a search's limits that it breaks. */
  breaks?: string[];
}

export interface Search {
  goal: string;
  limits?: string[];
  best: number;
  /** The last key is then the network level: first that of screening, then that of confirming. */
  screened?: boolean;
}

export interface Data {
  version: string;
  command: string;
  keys?: KeyData[];
  results?: string[];
  points?: Point[];
  search?: Search;
  warnings?: string[];
}
