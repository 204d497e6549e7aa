package volume

import (
	"math"
	"slices"
	"testing"
	"time"

	"lakesweep/internal/profile"
	"lakesweep/internal/rules"
	"lakesweep/internal/rules/series"
	"lakesweep/internal/shape"
)

var (
	monday    = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	someShape = shape.New(shape.Layout{Format: shape.Parquet})
)

const absent = -1

// calendar names the n-th time of a table.
type calendar func(n int) string

func daily(n int) string   { return monday.AddDate(0, 0, n).Format("dt=2006-01-02") }
func monthly(n int) string { return monday.AddDate(0, n-40, 0).Format("month=2006-01") }
func hourly(n int) string {
	return monday.Add(time.Duration(n) * time.Hour).Format("dt=2006-01-02/hour=15")
}

func partitionsOf(name calendar, times int, rows func(n int) float64) (partitions []*profile.Partition) {
	for n := range times {
		if rows(n) != absent {
			// The rows wander by a few percent.
			count := int64(rows(n) * (1 + 0.04*math.Sin(float64(n*n))))
			group := profile.Group{FileKind: &profile.FileKind{Shape: someShape}, Files: 1, Rows: count}
			p := &profile.Partition{Path: name(n), KeyPath: name(n), Groups: []profile.Group{group}}
			partitions = append(partitions, p)
		}
	}
	return partitions
}

func judge(timeline rules.Timeline, now time.Time) *rules.Log {
	log := &rules.Log{}
	sizes := Measure(series.New(timeline, series.View{Now: now, Whole: func(*profile.Partition) bool { return true }}))
	sizes.JudgeVolumes(log)
	sizes.JudgeGaps(log, func(int64) bool { return false })
	return log
}

func flat(int) float64 { return 1000 }

func weekends(share float64) func(int) float64 {
	return func(n int) float64 {
		if n%7 >= 5 {
			return max(1000*share, absent)
		}
		return 1000
	}
}

func diurnal(n int) float64 { return weekends(0.4)(n/24) * (1 - 0.7*math.Cos(float64(n)*math.Pi/12)) }

func growth(n int) float64 { return 200 * math.Pow(1.08, float64(n)) }

func workdayHours(n int) float64 { return weekends(absent)(n / 24) }

func everyDays(days int) calendar { return func(n int) string { return daily(days * n) } }

// but changes some times by a factor, or takes them away.
func but(rows func(int) float64, factor float64, times ...int) func(int) float64 {
	return func(n int) float64 {
		if slices.Contains(times, n) {
			return max(rows(n)*factor, absent)
		}
		return rows(n)
	}
}

func from(first int, factor float64) func(int) float64 {
	return func(n int) float64 {
		if n >= first {
			return 1000 * factor
		}
		return 1000
	}
}

func TestWhichTimesAreAtFault(t *testing.T) {
	for name, c := range map[string]struct {
		calendar calendar
		times    int
		rows     func(int) float64
		want     []int
	}{
		"half of the eighth time":          {daily, 8, but(flat, 0.5, 7), []int{7}},
		"half of the seventh":              {daily, 20, but(flat, 0.5, 6), nil},
		"a partial first day hides none":   {daily, 12, but(but(flat, 0.1, 0), 0.5, 10), []int{10}},
		"an odd first Monday":              {daily, 30, but(weekends(0.3), 3, 0), nil},
		"an odd first Sunday":              {daily, 30, but(weekends(0.3), 3, 6), nil},
		"a weekday like a Sunday":          {daily, 12, but(weekends(0.3), 0.3, 10), []int{10}},
		"a Sunday like a weekday":          {daily, 28, but(weekends(0.3), 3.3, 27), []int{27}},
		"two Wednesdays in a row":          {daily, 40, but(flat, 0.5, 23, 30), []int{23, 30}},
		"only Sundays are quiet":           {daily, 30, but(flat, 0.2, 6, 13, 20, 27), nil},
		"empty files at weekends":          {daily, 30, weekends(0), nil},
		"fast growth":                      {daily, 60, growth, nil},
		"a new level":                      {daily, 60, from(20, 2.5), []int{20, 21, 22}},
		"half of a new level":              {daily, 60, but(from(20, 2), 0.5, 30), []int{20, 21, 22, 30}},
		"the end of an outage":             {daily, 40, but(flat, 0.2, 20, 21, 22, 23), []int{20, 21, 22}},
		"the first of each month":          {daily, 100, but(flat, 3, 30, 60, 91), nil},
		"under 100 rows":                   {daily, 30, but(but(from(0, 0.09), 9, 20), absent, 25), nil},
		"hours by day and night":           {hourly, 24 * 16, diurnal, nil},
		"half of an hour":                  {hourly, 24 * 4, but(diurnal, 0.5, 84), []int{84}},
		"half of a month":                  {monthly, 20, but(flat, 0.5, 15), []int{15}},
		"two days missing":                 {daily, 20, but(flat, absent, 12, 13), []int{12, 13}},
		"a Monday missing after a weekend": {daily, 30, but(weekends(absent), absent, 21), []int{21}},
		"an hour missing":                  {hourly, 72, but(flat, absent, 50), []int{50}},
		"no hours at weekends":             {hourly, 24 * 16, workdayHours, nil},
		"a month missing":                  {monthly, 20, but(flat, absent, 15), []int{15}},
		"a week missing":                   {everyDays(7), 14, but(flat, absent, 10), []int{10}},
		"every third day":                  {everyDays(3), 20, but(flat, absent, 15), []int{15}},
	} {
		var got, want []string
		timeline := rules.NewTimeline(partitionsOf(c.calendar, c.times, c.rows))
		for _, fault := range judge(timeline, monday.AddDate(1, 0, 0)).Faults {
			got = append(got, fault.Partition.Path)
		}
		for _, n := range c.want {
			want = append(want, c.calendar(n))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestATimeIsJudgedOnceItHasEnded(t *testing.T) {
	timeline := rules.NewTimeline(partitionsOf(daily, 15, but(flat, 0.2, 14)))
	midnight := monday.AddDate(0, 0, 15)
	early, late := judge(timeline, midnight.Add(-time.Minute)), judge(timeline, midnight)
	if len(early.Faults) != 0 || len(late.Faults) != 1 {
		t.Errorf("%d faults before midnight, and %d after", len(early.Faults), len(late.Faults))
	}
}

func BenchmarkAYearOfHours(b *testing.B) {
	timeline := rules.NewTimeline(partitionsOf(hourly, 24*365, diurnal))
	for b.Loop() {
		judge(timeline, monday.AddDate(2, 0, 0))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(timeline.Times)), "ns/time")
}
