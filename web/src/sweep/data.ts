// These types describe what package sweeppage writes. Go leaves out a list that is empty.

export interface KeyData {
  name: string;
  values: string[];
  /** The values in base units, if they can share a numeric axis. */
  numbers?: number[];
}

export interface ResultData {
  name: string;
  label: string;
  /** How the terminal shows 1.111111 in this column. */
  sample: string;
}

export interface Point {
  choice: number[];
  status: string;
  reason?: string;
  /** What follows the reason, such as a deadlock's cycle and the remedy. */
  detail?: string;
  results: (number | null)[];
  /** The size of its problem, if all points have one in the same unit. */
  work?: number;
  /** These index the phrases. */
  parts?: number[];
  notes?: number[];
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

/** A part of a point's model, or a note on its run. */
export interface Phrase {
  name: string;
  text: string;
}

/** What some points say alike, in the words of one of them. */
export interface Line {
  text: string;
  points: number;
  example: number;
  varies?: boolean;
}

export interface Banner {
  title: string;
  lines: Line[];
}

export interface Data {
  version: string;
  command: string;
  inputs?: string[];
  settings?: string[];
  hidesFolders?: boolean;
  keys?: KeyData[];
  results?: ResultData[];
  points?: Point[];
  phrases?: Phrase[];
  search?: Search;
  /** The result that ranks the designs until the reader chooses another. */
  measure?: string;
  maximise?: boolean;
  /** Whether the designs solve problems of different sizes, and the result by which to compare them if so. */
  work: { differs?: boolean; rate?: string };
  banners?: Banner[];
}
