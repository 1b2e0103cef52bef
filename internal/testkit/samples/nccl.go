package samples

import "fmt"

// NCCLTests returns the output of all_reduce_perf on some nodes of 8 GPUs.
func NCCLTests(nodes int) string {
	ranks := 8 * nodes
	text := "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1\n"
	for rank := range ranks {
		text += fmt.Sprintf("#  Rank %d Group 0 Pid 1 on n%d device %d [0x01] NVIDIA H100\n", rank, rank/8, rank%8)
	}
	text += "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
	for bytes := 1024; bytes <= 1<<30; bytes *= 16 {
		microseconds := float64(20*nodes) + float64(bytes)/200e3
		rate := float64(bytes) / microseconds / 1e3
		half := fmt.Sprintf("%.2f %.2f %.2f 0", microseconds, rate, rate*2*float64(ranks-1)/float64(ranks))
		text += fmt.Sprintf("%d %d float sum -1 %s %s\n", bytes, bytes/4, half, half)
	}
	return text
}
