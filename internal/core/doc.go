// Package core holds what every other group builds on. It knows nothing of networks or workloads.
//
//   - units parses and prints quantities such as "100 Gb/s", and hostlist expands ranges of names such as n[0-3].
//   - diag is an error or a warning with its file, line and remedy.
//   - sim is the discrete-event engine, with integer time and seeded random numbers. Start reading here.
//   - dag holds the dependencies among a program's operations.
//   - timeline keeps the spans and the critical path of a traced run, and usage the mechanisms that a run exercised.
//   - fileio reads inputs and replaces outputs. spool holds long traces, in memory and then on disk.
//   - parallel spreads independent runs over the cores, and sysmem finds how much memory the process may use.
package core
