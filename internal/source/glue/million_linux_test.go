package glue_test

import (
	"syscall"
	"testing"

	"lakesweep/internal/source/glue/gluefake"
)

// BenchmarkMillionPartitions measures the built coordinator with every partition at
// fault. The table's folder is empty, so a sweep finds them all dangling too.
func BenchmarkMillionPartitions(b *testing.B) {
	const partitions, limitMiB = 1_000_000, 384
	account := retyped(partitions)
	account.Tables[0].Location = b.TempDir()
	endpoint := (&gluefake.Server{Catalog: account}).Start(b)
	for command, findings := range map[string]int{"catalog": 1, "sweep": 2} {
		b.Run(command, func(b *testing.B) {
			for b.Loop() {
				run, process := coordinator(b, endpoint, command, "glue://lake")
				if len(run.Findings) != findings || run.Findings[0].Partitions != partitions {
					b.Fatalf("got %+v", run.Findings)
				}
				peak := float64(process.SysUsage().(*syscall.Rusage).Maxrss) / 1024
				b.ReportMetric(peak, "peak-MiB")
				b.ReportMetric((process.UserTime() + process.SystemTime()).Seconds(), "cpu-s")
				if peak >= limitMiB {
					b.Errorf("it took %.0f MiB", peak)
				}
			}
		})
	}
}
