package hpl

// An update applies some panels, each in turn, to some of the matrix's columns. Both ranges leave out their end.
type update struct{ first, last, from, to int }

// updatesAt returns the updates before and after a stage's panel is factored. With look-ahead, a panel's column brings it up to
// date and factors it early, and its broadcast goes on while an earlier panel updates the rest. The stage after the last panel
// applies those that are still pending.
func (c *caseRun) updatesAt(stage int) (early, late update) {
	switch depth := min(c.Depth, c.panels); {
	case stage == c.panels:
		return update{stage - depth, stage, c.N, c.N + 1}, update{}
	case stage < depth:
		return update{}, update{stage, stage + 1, c.start(stage + 1), c.start(depth)}
	default:
		return update{stage - depth, stage, c.start(stage), c.start(stage + 1)}, update{stage - depth, stage - depth + 1, c.start(stage + 1), c.N + 1}
	}
}

// planNext plans a stage of the factorisation or, after those, a block of the back substitution.
func (p *process) planNext() {
	c := p.caseRun
	if p.stage > 0 && p.stage <= c.panels {
		c.headway.ended++
	}
	if c.sampling != nil && p.window < len(c.windows) {
		p.followSample()
	}
	if p.stage <= c.panels {
		p.planStage()
	} else {
		// The blocks before the process column's next are no business of its own.
		block := min(2*c.panels-p.stage, c.solved.last-1)
		if block -= (block - p.column + c.Q) % c.Q; block >= c.solved.first {
			p.planSolve(block)
			c.headway.solves++
			p.stage = 2*c.panels - block
		} else {
			p.stage = 2 * c.panels
		}
	}
	p.stage++
}

// planStage keeps HPL's order, except that GPUs need not wait for the host to factor the next panel.
func (p *process) planStage() {
	early, late := p.updatesAt(p.stage)
	p.planUpdates(early)
	if p.stage == p.panels {
		return
	}
	switch depth := p.caseRun.Depth; {
	case p.stage < depth || depth == 0 && !p.HideRows:
		p.planFactor(p.stage)
		p.planBroadcastEnd()
		p.planUpdates(late)
	case p.hasGPUs && depth > 0:
		p.beginUpdateOnGPUs(late.first, late.from, late.to)
		p.planFactor(p.stage)
		p.planBroadcastEnd()
		p.endUpdateOnGPUs()
	default:
		p.planFactor(p.stage)
		p.planUpdates(late)
		p.planBroadcastEnd()
	}
}

func (p *process) planUpdates(u update) {
	for panel := u.first; panel < u.last; panel++ {
		p.planUpdate(panel, u.from, u.to)
	}
}
