package workers

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers/internal/exchange"
)

// inheritedVariables are all of the environment that a child gets, so that no
// credential reaches the process that parses uploads.
var inheritedVariables = []string{"GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GOCOVERDIR", "GORACE", "SYSTEMROOT"}

var (
	errTimeout = errors.New("the job's process is out of time")
	errYielded = errors.New("the job's process has given its memory to an upload")
	errCramped = errors.New("the job's process needs more memory than it has")
)

// leastLease is the memory that a process starts with, beside some for the size of its source.
const leastLease = 128 << 20

// A spawning runs a job's process, and runs it again for as long as it has to wait for more memory.
type spawning struct {
	*attempt
	request exchange.Request
	lease   *lease
	// need is the memory that the next process gets.
	need int64
	// clock ends the job when it has had no time left. It stands still between processes.
	clock *time.Timer
	left  time.Duration
}

// spawn runs the job in a child process, which it kills if ctx ends or the time is up.
func (a *attempt) spawn(ctx context.Context, dir *scratch) (outcome, error) {
	recipe, err := voxkilnv1.EncodeJSON(a.job.Resolved)
	if err != nil {
		return outcome{}, err
	}
	subject, err := voxkilnv1.EncodeJSON(a.job.Subject)
	if err != nil {
		return outcome{}, err
	}
	shot, err := voxkilnv1.EncodeJSON(a.job.Shot)
	if err != nil {
		return outcome{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &spawning{attempt: a, lease: a.memory.lease(a.job.Lane), need: a.firstNeed(), left: a.options.Timeout}
	s.request = exchange.Request{
		Dir: dir.Dir, Kind: a.job.Kind, Asset: a.job.Asset, Filename: a.job.Filename, SHA256: a.job.Input.Source.SHA256,
		Recipe: recipe, Subject: subject, Shot: shot, Limits: a.options.Limits,
	}
	s.lease.background = s.lease.background && a.job.Losses < suspectLosses
	s.clock = a.timing.afterFunc(s.left, func() { stop(errTimeout) })
	s.clock.Stop()
	for {
		o, err := s.once(ctx)
		switch {
		case err != nil && errors.Is(context.Cause(ctx), errTimeout):
			f := fault.New(voxkilnv1.ReasonTimeout, "upload a smaller source, or raise the workers' --job-timeout",
				"the job was stopped after %v, in the stage %q", a.options.Timeout, a.stage)
			f.Limit = new(a.options.Timeout.Seconds())
			return outcome{failure: f}, nil
		case errors.Is(err, errYielded):
			s.left = a.options.Timeout
		case !errors.Is(err, errCramped):
			return o, err
		}
		a.logger.Info("the job starts again", "job", a.job.Id, "cause", err, "memory", s.need)
	}
}

// firstNeed is all that can be told before the source is read. It is at least the job's slot's share
// of the memory, which no other slot could use, so that few jobs outgrow it. A job that has lost workers runs alone.
func (a *attempt) firstNeed() int64 {
	if a.job.Losses >= suspectLosses {
		return a.options.Memory
	}
	slots := a.options.Concurrency
	if a.job.Lane == catalog.Background {
		slots = a.options.Background
	}
	return min(max(leastLease+2*a.job.Input.Source.Size, a.options.Memory/2/int64(slots)), a.options.JobMemory)
}

// allowed returns the memory that the process may take: its lease, or all that a job may have if it has the worker to itself.
func (s *spawning) allowed() int64 {
	if s.need >= s.options.Memory {
		return s.options.JobMemory
	}
	return min(s.need, s.options.JobMemory)
}

// once waits for memory, and runs a process.
func (s *spawning) once(ctx context.Context) (outcome, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer s.lease.release()
	if err := s.lease.acquire(ctx, s.need, func() { stop(errYielded) }, func() { s.report(ctx, stageWait, 0) }); err != nil {
		return outcome{}, context.Cause(ctx)
	}
	s.report(ctx, stageFetch, 0)

	var stderr headBuffer
	cmd := exec.CommandContext(ctx, s.options.Command[0], s.options.Command[1:]...)
	cmd.Env = childEnvironment()
	cmd.Stderr = &stderr
	cmd.SysProcAttr = childAttributes()
	s.request.Memory = s.allowed()
	start := time.Now()
	s.clock.Reset(s.left)
	err := s.converse(ctx, cmd, s.request, func(estimate int64) (int64, bool) {
		s.need = max(s.need, min(estimate, s.options.JobMemory))
		if !s.lease.grow(s.need) {
			stop(errCramped)
		}
		return s.allowed(), ctx.Err() == nil
	})
	s.clock.Stop()
	s.left -= time.Since(start)

	exit, crashed := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && ctx.Err() != nil:
		return outcome{}, context.Cause(ctx)
	case crashed && outOfMemory.Match(stderr) && s.allowed() < s.options.JobMemory:
		s.need = min(2*s.need, s.options.JobMemory)
		return outcome{}, errCramped
	case crashed:
		s.logger.Error("the job's process crashed", "job", s.job.Id, "exit", exit, "stderr", string(stderr))
		return outcome{failure: crashFailure(exit, string(stderr), s.options.JobMemory)}, nil
	case err != nil:
		return outcome{}, fmt.Errorf("run the job's process: %w", err)
	}
	o, err := readResult(s.request.Dir)
	if err != nil {
		return outcome{}, fmt.Errorf("read the job's result: %w", err)
	}
	return o, nil
}

func childEnvironment() []string {
	env := []string{} // nil would mean everything
	for _, name := range inheritedVariables {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// converse starts cmd, sends it request and relays its progress until it exits.
// Once the child knows how much memory it needs, it waits to hear what admit gives it.
func (a *attempt) converse(ctx context.Context, cmd *exec.Cmd, request exchange.Request, admit func(estimate int64) (int64, bool)) error {
	// Linux kills the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	stdin, err := cmd.StdinPipe() // It stays open, as the sign that this process lives.
	if err != nil {
		return err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if a.job.Lane == catalog.Background {
		lowerPriority(cmd.Process.Pid)
	}
	_ = json.NewEncoder(stdin).Encode(request) // If the child is gone, Wait says why.
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var p exchange.Progress
		switch {
		case json.Unmarshal(lines.Bytes(), &p) != nil:
		case p.Memory > 0:
			if allowed, ok := admit(p.Memory); ok {
				_, _ = fmt.Fprintln(stdin, allowed)
			}
		default:
			a.report(ctx, p.Stage, pipelineStart+(pipelineEnd-pipelineStart)*min(p.Done, 1))
		}
	}
	_, _ = io.Copy(io.Discard, stdout) // An overlong line must not block the child.
	return cmd.Wait()
}

func readResult(dir exchange.Dir) (outcome, error) {
	data, err := os.ReadFile(dir.Result())
	if err != nil {
		return outcome{}, err
	}
	result := &voxkilnv1.Job{}
	if err := voxkilnv1.DecodeJSON(data, result); err != nil {
		return outcome{}, err
	}
	o := outcome{manifest: result.Manifest, report: result.Report, views: result.Views, failure: result.Failure}
	if o.manifest == nil && o.report == nil && o.views == nil && o.failure == nil {
		return o, errors.New("it is empty")
	}
	return o, nil
}
