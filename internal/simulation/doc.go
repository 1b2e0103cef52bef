// Package simulation puts a machine and a workload together, checks them, and runs them.
//
// [Load] has package loader recognise and merge the input files. [Build] decodes the result, and builds the topology and the
// fabric. [Simulation.Run] stacks up the layers of one run, and returns its [Result], in which package cost has priced the energy.
// [Levels] and [WorkloadKinds] are the tables to which a new level or workload is added.
package simulation
