package samples

// Result is the JSON of an explained run.
const Result = `{
  "format": 1,
  "time_s": 0.00125,
  "network": "packet",
  "seed": 1,
  "hosts": 3,
  "ranks": 3,
  "messages": 2,
  "bytes": 128000,
  "metrics": {
    "max_latency_s": 0.0012
  },
  "critical_path": {
    "compute_s": 0,
    "overhead_s": 5e-5,
    "transfer_s": 0.0004,
    "contention_s": 0.0008,
    "idle_s": 0
  },
  "hotspots": [{"port": "s0:1", "to": "left", "delay_s": 0.0008}],
  "warnings": []
}
`
