// Package mpi matches sends with receives, carries them by an eager or a rendezvous protocol, and runs collectives.
//
// A workload makes a [World], and its ranks call Send, Receive and Collective. The World charges overheads to the ranks'
// cores through sched, and hands each message or handshake to a network.Network. Package collective, below it, knows
// nothing of time: it chooses an algorithm, and says whom each rank sends to and receives from in each round.
package mpi
