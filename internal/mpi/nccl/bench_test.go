package nccl

import "testing"

// BenchmarkPlanATrainingJob plans what a job on 16,384 GPUs calls: tensor, expert, data and pipeline groups, and all at once.
func BenchmarkPlanATrainingJob(b *testing.B) {
	const gpus = 16384
	built := newLibrary(b, dgx(gpus/8, ""))
	for b.Loop() {
		l := New(built.machine, built.fabric)
		for _, c := range []struct {
			size, stride int
			ops          []Op
		}{
			{8, 1, []Op{AllReduce, AllGather, ReduceScatter}}, {64, 1, []Op{AllToAll}}, {128, 8, []Op{AllReduce, AllGather, ReduceScatter}},
			{2, 1024, []Op{Send}}, {gpus, 1, []Op{AllReduce, AllGather}},
		} {
			communicator := l.Communicator(strided(gpus, c.size, c.stride))
			for _, op := range c.ops {
				for _, bytes := range []int64{4, mib, 64 * mib, 1 << 30} {
					communicator.Plan(op, bytes)
				}
			}
		}
	}
}
