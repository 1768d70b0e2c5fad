package eval

// Result is the answer to a query: a table if it has Columns, and else its Lines.
type Result struct {
	Lines []Line
	// Numbers says that each line is one value, whose time does not matter.
	Numbers bool
	Columns []Column
}

// Column is part of a table. Its Values are Times, a []float64 or a []string.
type Column struct {
	Name, Unit string
	Values     any
}

// Times are nanoseconds since 1970.
type Times []int64

// About how many bytes a point takes as part of a Line, and a Line without its points.
const (
	pointSize = 16
	lineSize  = 512
)
