package bucket

import (
	"time"

	"zerorow/pkg/internal/series"
)

// MonthKey returns the UTC month of t as a number such as 202501.
func MonthKey(t int64) int { return DayKey(t) / 100 }

// DayKey returns the UTC day of t as a number such as 20250131.
func DayKey(t int64) int {
	year, month, day := time.Unix(0, t).UTC().Date()
	return year*10000 + int(month)*100 + day
}

// KeyRange returns the times that a MonthKey or a DayKey stands for.
func KeyRange(key int) series.Range {
	const firstDayKey = 1_000_000
	months, days := 0, 1
	if key < firstDayKey {
		key, months, days = key*100+1, 1, 0
	}
	start := time.Date(key/10000, time.Month(key/100%100), key%100, 0, 0, 0, 0, time.UTC)
	return series.Range{From: series.Time(start), To: series.Time(start.AddDate(0, months, days))}
}
