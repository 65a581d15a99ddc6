package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// A sample is what one run cost.
type sample struct {
	wall, cpu time.Duration
	// peak is the largest resident size of one process in bytes, or 0 if it is unknown.
	peak int64
	// made describes the result, such as "6000 triangles".
	made string
}

// A missingError says that a program is not installed.
type missingError struct{ program, remedy string }

func (e *missingError) Error() string { return e.program + " is not installed: " + e.remedy }

// A trial is one tool's way to do one piece of work.
type trial struct {
	tool, work string
	runs       int
	inputs     []input
	// run does the work in an empty folder, and checks the result.
	run func(paths []string, dir string) (sample, error)

	samples []sample
	// err ends the trial, and voids its samples.
	err error
}

func (t *trial) missing() bool { return errors.As(t.err, new(*missingError)) }

// add registers a trial, unless another row has the same one. It then returns that.
func (b *bench) add(t trial) *trial {
	for _, known := range b.trials {
		if known.tool == t.tool && known.work == t.work {
			return known
		}
	}
	if t.runs == 0 {
		t.runs = b.runs
	}
	b.trials = append(b.trials, &t)
	return &t
}

// measure runs the trials in rounds, so that a change in the machine's speed meets them all alike.
func (b *bench) measure() error {
	for _, t := range b.trials {
		for i := 0; i < len(t.inputs) && t.err == nil; i++ {
			_, t.err = t.inputs[i].path()
		}
	}
	for round := range max(b.runs, b.clusterRuns) {
		for _, t := range b.trials {
			if err := b.ctx.Err(); err != nil {
				return err
			}
			if t.err != nil || round >= t.runs {
				continue
			}
			var s sample
			s, t.err = t.once()
			if t.err == nil {
				t.samples = append(t.samples, s)
				fmt.Fprintf(b.log, "Run %d of %d: %s, %s: %.3f s\n", round+1, t.runs, t.tool, t.work, s.wall.Seconds())
			}
		}
	}
	return b.ctx.Err()
}

func (t *trial) once() (sample, error) {
	paths, err := warmed(t.inputs)
	if err != nil {
		return sample{}, err
	}
	dir, err := os.MkdirTemp("", "voxkiln-bench-")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(dir)
	return t.run(paths, dir)
}

// figures returns one figure of each sample, in rising order.
func (t *trial) figures(of func(sample) float64) []float64 {
	values := make([]float64, len(t.samples))
	for i, s := range t.samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return values
}

func median(sorted []float64) float64 { return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2 }
