package series

import "zerorow/pkg/internal/loose"

// Counter is what a user knows of a meter, beyond its readings.
type Counter struct {
	Rollover loose.Float `json:"rollover,omitempty"` // the value at which it starts again; 0 for none
	MaxRate  loose.Float `json:"maxRate,omitempty"`  // the most that it can count in an hour; 0 for any
}
