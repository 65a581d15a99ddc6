// Package child is the process that a worker starts for each job. It is the
// only part of the service that runs the pipeline, and so the only one that parses uploads.
package child

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers/internal/exchange"
)

// An Engine does the work of a bake, an import or a validation. It returns a result or a report.
type Engine func(kind string, source pipeline.Source, options pipeline.Options) (*pipeline.Result, *voxkilnv1.Report, error)

// Pipeline is the service's Engine.
func Pipeline(kind string, source pipeline.Source, options pipeline.Options) (*pipeline.Result, *voxkilnv1.Report, error) {
	if kind == voxkilnv1.JobValidate {
		report, err := pipeline.Validate(context.Background(), source, options)
		return nil, report, err
	}
	produce := pipeline.Bake
	if kind == voxkilnv1.JobImport {
		produce = pipeline.Register
	}
	result, err := produce(context.Background(), source, options)
	return result, nil, err
}

// Run is the whole life of a job's child process. It speaks to the worker
// on standard input and output, and exits the process if the worker dies. A
// refused asset is a result, not an error.
func Run(work Engine) error {
	// A service manager signals every process of a service. The worker must be
	// the one to stop its child, or a restart would look like a crash.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)

	var request exchange.Request
	worker := json.NewDecoder(os.Stdin)
	if err := worker.Decode(&request); err != nil {
		return fmt.Errorf("read the worker's request: %w", err)
	}
	granted := make(chan int64, 1)
	go func() {
		for bytes := int64(0); worker.Decode(&bytes) == nil; { // It ends when the worker does.
			granted <- bytes
		}
		os.Exit(1)
	}()
	limit := newMemoryLimit()
	if err := limit.set(request.Memory); err != nil {
		return fmt.Errorf("cap the job's memory: %w", err)
	}
	admitted := func(estimate int64) {
		allowed := <-granted
		_ = limit.set(allowed) // It was set before, and at worst the job starts again with more.
		useSpareMemory(estimate, allowed)
	}

	result, err := answer(request, work, admitted)
	if err != nil {
		failure, ok := errors.AsType[*voxkilnv1.Failure](err)
		if !ok {
			failure = exchange.InternalFailure(err)
		}
		result = &voxkilnv1.Job{Failure: failure}
	}
	data, err := voxkilnv1.EncodeJSON(result)
	if err != nil {
		return err
	}
	return os.WriteFile(request.Dir.Result(), data, 0o600)
}

// answer writes the job's artifacts, and returns its manifest, report or views in a Job.
func answer(r exchange.Request, work Engine, admitted func(estimate int64)) (*voxkilnv1.Job, error) {
	recipe := &voxkilnv1.Recipe{}
	if err := voxkilnv1.DecodeJSON(r.Recipe, recipe); err != nil {
		return nil, err
	}
	file, err := os.Open(r.Dir.Source())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	pipe := json.NewEncoder(os.Stdout)
	source := pipeline.Source{Name: r.Filename, Data: file, Size: info.Size(), SHA256: r.SHA256}
	options := pipeline.Options{
		Asset: r.Asset, Recipe: recipe, Limits: r.Limits,
		Progress: func(stage string, done float64) { _ = pipe.Encode(exchange.Progress{Stage: stage, Done: done}) },
		Admit: func(memory int64) {
			_ = pipe.Encode(exchange.Progress{Memory: memory})
			admitted(memory)
		},
	}
	if r.Kind == voxkilnv1.JobViews {
		return draw(r, source, options)
	}
	result, report, err := work(r.Kind, source, options)
	if err != nil || result == nil {
		return &voxkilnv1.Job{Report: report}, err
	}
	return &voxkilnv1.Job{Manifest: result.Manifest}, writeFiles(r.Dir, result.Manifest.Artifacts, result.Files)
}

// writeFiles hands the worker the file of each artifact or view.
func writeFiles[T interface{ GetName() string }](dir exchange.Dir, listed []T, files map[string][]byte) error {
	for i, entry := range listed {
		if err := os.WriteFile(dir.Artifact(i), files[entry.GetName()], 0o600); err != nil {
			return err
		}
	}
	return nil
}
