package report

import (
	"fmt"
	"slices"
	"testing"
)

func TestNoticesThatAreLeftOutAreCounted(t *testing.T) {
	ctx, collector := Start(t.Context())
	for i := range maxNotices + 3 {
		From(ctx).Warn(fmt.Sprint(i))
		From(ctx).Warn(fmt.Sprint(i))
	}
	From(Without(ctx)).Note("bookkeeping")
	got := collector.Report()
	if !slices.Equal(got.Warnings[maxNotices:], []string{"3 more warnings are not shown."}) || len(got.Notes) > 0 {
		t.Errorf("got %q and %q", got.Warnings, got.Notes)
	}
}
