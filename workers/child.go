package workers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// A worker and its child exchange files in the job's folder. None is named by a user.
func sourcePath(dir string) string          { return filepath.Join(dir, "source") }
func resultPath(dir string) string          { return filepath.Join(dir, "result.json") }
func artifactPath(dir string, i int) string { return filepath.Join(dir, fmt.Sprint("artifact-", i)) }

// A childRequest is what a worker writes to its child's standard input. A further value answers a request for memory.
type childRequest struct {
	Dir, Kind, Asset, Filename string
	Recipe, Subject            json.RawMessage
	Limits                     pipeline.Limits
	// SHA256 is the source's, which the worker has checked.
	SHA256 string
	// Memory is the cap in bytes.
	Memory int64
}

// A childProgress is one line of a child's standard output.
type childProgress struct {
	Stage string
	Done  float64
	// Memory, if set, asks for that many bytes.
	Memory int64
}

// RunChild is the whole life of a job's child process. It speaks to the worker
// on standard input and output, and exits the process if the worker dies. A
// refused asset is a result, not an error.
func RunChild() error {
	return runChild(runPipeline)
}

// An engine does a job's work. It returns a result or a report.
type engine func(kind string, source pipeline.Source, options pipeline.Options) (*pipeline.Result, *voxkilnv1.Report, error)

func runPipeline(kind string, source pipeline.Source, options pipeline.Options) (*pipeline.Result, *voxkilnv1.Report, error) {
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

func runChild(work engine) error {
	// A service manager signals every process of a service. The worker must be
	// the one to stop its child, or a restart would look like a crash.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM)

	var request childRequest
	worker, granted := json.NewDecoder(os.Stdin), make(chan struct{}, 1)
	if err := worker.Decode(&request); err != nil {
		return fmt.Errorf("read the worker's request: %w", err)
	}
	go func() {
		for worker.Decode(new(bool)) == nil { // It ends when the worker does.
			granted <- struct{}{}
		}
		os.Exit(1)
	}()
	if err := capMemory(request.Memory); err != nil {
		return fmt.Errorf("cap the job's memory: %w", err)
	}
	// The collector works hardest just under the cap, so that only a real need breaks it.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), request.Memory/10*7))

	result, err := request.run(work, granted)
	if err != nil {
		failure, ok := errors.AsType[*voxkilnv1.Failure](err)
		if !ok {
			failure = internalFailure(err)
		}
		result = &voxkilnv1.Job{Failure: failure}
	}
	data, err := voxkilnv1.EncodeJSON(result)
	if err != nil {
		return err
	}
	return os.WriteFile(resultPath(request.Dir), data, 0o600)
}

// run writes the job's artifacts, and returns its manifest or report in a Job.
func (r childRequest) run(work engine, granted <-chan struct{}) (*voxkilnv1.Job, error) {
	recipe := &voxkilnv1.Recipe{}
	if err := voxkilnv1.DecodeJSON(r.Recipe, recipe); err != nil {
		return nil, err
	}
	file, err := os.Open(sourcePath(r.Dir))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	pipe := json.NewEncoder(os.Stdout)
	source, options := pipeline.Source{Name: r.Filename, Data: file, Size: info.Size(), SHA256: r.SHA256}, pipeline.Options{
		Asset: r.Asset, Recipe: recipe, Limits: r.Limits,
		Progress: func(stage string, done float64) { _ = pipe.Encode(childProgress{Stage: stage, Done: done}) },
		Admit:    func(memory int64) { _ = pipe.Encode(childProgress{Memory: memory}); <-granted },
	}
	if r.Kind == voxkilnv1.JobViews {
		return r.draw(source, options)
	}
	result, report, err := work(r.Kind, source, options)
	if err != nil || result == nil {
		return &voxkilnv1.Job{Report: report}, err
	}
	return &voxkilnv1.Job{Manifest: result.Manifest}, r.writeArtifacts(result.Manifest.Artifacts, result.Files)
}

func (r childRequest) writeArtifacts(artifacts []*voxkilnv1.Artifact, files map[string][]byte) error {
	for i, artifact := range artifacts {
		if err := os.WriteFile(artifactPath(r.Dir, i), files[artifact.Name], 0o600); err != nil {
			return err
		}
	}
	return nil
}
