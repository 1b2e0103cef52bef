package simulation

import (
	"context"

	"github.com/cutthrough-sim/cutthrough/internal/model"
	"github.com/cutthrough-sim/cutthrough/internal/workload"
)

// mapWorkload has the workload choose what it leaves open. The choice goes into the tree, so that a model which is changed from
// this one, to try a remedy or another seed, keeps it.
func (s *Simulation) mapWorkload(ctx context.Context) (err error) {
	open, ok := s.Workload.(workload.Mappable)
	if !ok {
		return nil
	}
	trial := *s
	// Hundreds of blocks would take many minutes byte by byte.
	if packets := LevelNamed(model.PacketLevel); s.Level.EventsPerByte > 0 && packets.Check(s.Fabric) == nil {
		trial.Level = packets
	}
	if err := trial.applyLogGP(ctx); err != nil {
		return err
	}
	m := &s.Model.Machine
	isRandom := m.Node.Variation != 0 || m.Noise != nil || m.Faults.BitErrorRate != 0
	s.Mapping, err = open.Map(ctx, s.Fabric, isRandom, func(w workload.Workload) (workload.Outcome, int64, error) {
		trial.Workload = w
		result, err := trial.Run(ctx, nil, nil)
		if result == nil {
			return workload.Outcome{}, 0, err
		}
		return result.Outcome, result.Events, err
	})
	if s.Mapping != nil {
		s.tree = s.tree.With(s.Mapping.Keys.Get("mapping"), "workload", "mapping")
	}
	return err
}
