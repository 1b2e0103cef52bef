// These types describe what internal/analysis/report writes into the page. Times are picoseconds, except in Result, where they are seconds.

export interface Data {
  result: Result;
  command: string;
  model: string;
  version: string;
  chart: ChartData;
  topology: TopologyData;
  plots: PlotData;
  stream: StreamData | null;
}

export interface StreamData {
  local: number;
  srf: number;
  memory: number;
  dram: number;
  bus: number;
  onCards: boolean;
  useful: number;
  executed: number;
  peak: number;
  watts: number;
  registers: number;
  roofline: string;
  kernels: KernelData[];
}

export interface KernelData {
  name: string;
  flops: number;
  interval: number;
  least: number;
  bound: string;
  length: number;
  registers: number;
  picture: string;
  legend: { name: string; colour: string; slots: number }[];
}

export interface Result {
  time_s: number;
  network: string;
  seed: number;
  hosts: number;
  messages: number;
  bytes: number;
  metrics: Record<string, number>;
  breakdown?: { name: string; time_s: number; gflops?: number }[];
  limited_by?: string;
  faults?: Record<string, number>;
  compute_rule?: string;
  call_sites?: Share[];
  phases?: Share[];
  explanation: string[];
  critical_path: Parts & { steps: (Parts & { what: string; start_s: number; duration_s: number })[] };
  hotspots: Hotspot[];
  network_wait_s: number;
  sender_queue_s: number;
  what_if?: { measure: string; remedies: Remedy[] };
  warnings: string[];
}

export interface Share {
  name: string;
  mpi_s: number;
  compute_s: number;
  blocked_s?: number;
  calls: number;
  bytes: number;
}

export const PARTS = ["compute", "overhead", "transfer", "contention", "idle"] as const;
export type Parts = Record<`${(typeof PARTS)[number]}_s`, number>;

export interface Hotspot {
  port: string;
  to: string;
  delay_s: number;
  victim_delay_s: number;
  flows: Flow[];
  victims: Flow[];
}

export interface Flow {
  from: string;
  to: string;
}

export interface Remedy {
  change: string;
  set: string[];
  saved_s: number;
  within_spread: boolean;
  failure?: string;
}

export interface ChartData {
  duration: number;
  notice: string;
  subjects: string[];
  lanes: LaneData[];
  steps: Step[];
  bins: number;
  window: [number, number];
}

export interface LaneData {
  id: number;
  name: string;
  port?: string;
  to?: string;
  groups: string[];
  spans?: number[];
  bins?: string;
  until?: number;
}

export interface Step {
  lane: number;
  start: number;
  parts: number[];
  subject: number;
}

export interface TopologyData {
  kind: string;
  notice: string;
  aspect: number;
  nodes: TopologyNode[];
  cables: Cable[];
}

export interface TopologyNode {
  name: string;
  x: number;
  y: number;
  isHost?: boolean;
  busy?: number;
}

export interface Cable {
  nodes: [number, number];
  ports: [string, string];
  busy: [number, number];
  wait: [number, number];
}

export interface PlotData {
  moving: number[];
  stalled: number[];
  working: number[];
  latencies: number[];
  latencyEdges: number[];
  matrix: number[][];
  rows: string[];
}
