package sweep

import "github.com/cutthrough-sim/cutthrough/internal/analysis/report/sweeppage"

// page returns what the report shows.
func (r *Result) page(command string) sweeppage.Page {
	page := sweeppage.Page{Command: command, Results: r.Results, Warnings: r.Warnings()}
	for _, key := range r.Keys {
		page.Keys = append(page.Keys, sweeppage.Key{Name: key.Name, Values: key.Values})
	}
	for _, row := range r.Rows {
		page.Points = append(page.Points, sweeppage.Point{
			Choice: row.Choice, Status: row.Status, Reason: row.Reason, Results: row.Figures(r.Keys), Command: row.Run.Command(),
		})
	}
	if r.Found == nil {
		return page
	}
	page.Search = &sweeppage.Search{Goal: r.Found.Goal.String(), Best: -1, Screened: r.Found.Screened != nil}
	for _, limit := range r.Found.Goal.Limits {
		page.Search.Limits = append(page.Search.Limits, limit.Text)
	}
	for i, point := range page.Points {
		page.Points[i].Breaks = r.Found.Goal.Broken(point.Results)
	}
	if r.Found.Best.Feasible {
		page.Search.Best = r.BestRow()
	}
	return page
}
