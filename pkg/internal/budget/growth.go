package budget

import "context"

// Growth reserves memory for something that grows row by row, in steps that are few
// beside the rows and small beside its size. The zero Growth has reserved nothing.
type Growth struct{ used, reserved int }

// Add accounts for more bytes. They stay reserved until the context's Scope or Account ends.
func (g *Growth) Add(ctx context.Context, bytes int) error {
	if short := g.used + bytes - g.reserved; short > 0 {
		step := short + min(g.used/8, 1<<20)
		if err := Reserve(ctx, step); err != nil {
			return err
		}
		g.reserved += step
	}
	g.used += bytes
	return nil
}
