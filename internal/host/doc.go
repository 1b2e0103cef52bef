// Package host holds what happens inside a host. The packages that price work keep no queues; sched keeps them all.
//
//   - sched runs each rank's program, and queues its work on cores and buses. Start reading here.
//   - cpu prices work on a core, and dram shares a host's memory bandwidth among concurrent work.
//   - kernel traces a user's Starlark kernel into a graph of operations, and kernel/vliw schedules that graph.
//   - streamproc executes and prices programs on a stream processor, such as Merrimac's.
//   - gpu prices a GPU's kernels by their shape.
//   - accel prices work on accelerator cards, such as GRAPE-DR's, and accel/offload runs that work over the cards' bus.
package host
