# Six numbers and no topology: the machine has as many hosts as its workload has ranks. These are LogGOPSim's defaults.
cutthrough: 1
description: A LogGOPS machine of any size, for GOAL schedules and very many ranks
machine:
  loggp: {L: 2500 ns, o: 1500 ns, g: 1000 ns, G: 6 ns/B, O: 0 ns/B, S: 65535 B}
network: loggp
