// These types describe what package sweeppage writes. Go leaves out a list that is empty.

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
  /** The limits of a search that the point breaks. */
  breaks?: string[];
}

export interface Search {
  goal: string;
  limits?: string[];
  best: number;
  /** If set, the last key is the network level, whose two values are the screening and the confirming level. */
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
