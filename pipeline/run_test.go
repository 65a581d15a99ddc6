package pipeline_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/voxkiln/voxkiln/internal/sample"
	"github.com/voxkiln/voxkiln/pipeline"
)

// The survey and the next draft run beside the stages, and report no progress of their own.
func TestCancellingAtAnyStepLeavesNothingRunning(t *testing.T) {
	source := must(sample.RawExport(3000))
	for step := 0; ; step++ {
		ctx, cancel := context.WithCancel(t.Context())
		opt, calls := options("outputs=mesh,preview", "faces=1000", "max-texture-size=128"), 0
		opt.Progress = func(string, float64) {
			if calls++; calls > step {
				cancel()
			}
		}
		_, err := pipeline.Bake(ctx, sourceOf(source), opt)
		cancel()
		stacks := make([]byte, 1<<20)
		for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
			if strings.Contains(stack, "pipeline.(*job)") {
				t.Fatalf("cancelled at step %d, this still runs:\n%s", step, stack)
			}
		}
		if calls <= step && err == nil {
			return
		}
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("cancelled at step %d, got %v", step, err)
		}
	}
}
