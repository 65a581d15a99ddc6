package pipeline_test

import (
	"context"
	"errors"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/pipeline"
)

// atWork counts the goroutines that are inside the pipeline.
func atWork() (count int) {
	stacks := make([]byte, 1<<20)
	inside := regexp.MustCompile(`(?m)^github.com/voxkiln/voxkiln/pipeline[./]`)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if inside.MatchString(stack) {
			count++
		}
	}
	return count
}

// The hash, the reference and the next draft run beside the stages, and report no progress of their own.
// goleak allows a goroutine a moment to end, so the stacks are also read as soon as the bake returns.
func TestCancellingAtAnyStepLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	source := must(sample.RawExport(3000))
	for step := 0; ; step++ {
		ctx, cancel := context.WithCancel(t.Context())
		opt, calls := options("outputs=mesh,preview", "faces=1000", "max-texture-size=128"), 0
		opt.Progress = func(string, float64) {
			if atWork() == 0 {
				t.Error("a running bake does not show in the stacks")
			}
			calls++
			if calls > step {
				cancel()
			}
		}
		_, err := pipeline.Bake(ctx, sourceOf(source), opt)
		running := atWork()
		cancel()
		if running > 0 {
			t.Fatalf("cancelled at step %d, %d goroutines still run", step, running)
		}
		if calls <= step && err == nil {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled at step %d, got %v", step, err)
		}
	}
}
