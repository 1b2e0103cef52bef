// Package cli is the command line: its commands and flags, and the summaries that it prints.
//
// Each command has a file of its own name, and calls the public API or a package of analysis. Package tracer, below it, is
// the work of "cutthrough record": it compiles a PMPI library, runs the user's MPI program under it, and writes the trace.
package cli
