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
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/voxkiln/voxkiln/internal/fault"
	"github.com/voxkiln/voxkiln/internal/service/catalog"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
	"github.com/voxkiln/voxkiln/workers/internal/exchange"
)

// inheritedVariables are all of the environment that a child gets, so that no
// credential reaches the process that parses uploads.
var inheritedVariables = []string{"GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GOCOVERDIR", "GORACE", "SYSTEMROOT"}

var errTimeout = errors.New("the job's process is out of time")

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
	lease := a.memory.lease(a.job.Lane, a.job.Losses >= suspectLosses)
	defer lease.release()
	// Until the source is read, its size is all there is to go by.
	if err := a.reserve(ctx, lease, 2*a.job.Input.Source.Size); err != nil {
		return outcome{}, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	left := a.options.Timeout
	since := time.Now()
	clock := a.timing.afterFunc(left, func() { stop(errTimeout) })
	defer clock.Stop()

	var stderr headBuffer
	cmd := exec.CommandContext(ctx, a.options.Command[0], a.options.Command[1:]...)
	cmd.Env = childEnvironment()
	cmd.Stderr = &stderr
	cmd.SysProcAttr = childAttributes()
	err = a.converse(ctx, cmd, exchange.Request{
		Dir: dir.Dir, Kind: a.job.Kind, Asset: a.job.Asset, Filename: a.job.Filename, SHA256: a.job.Input.Source.SHA256,
		Recipe: recipe, Subject: subject, Limits: a.options.Limits, Memory: a.options.JobMemory,
	}, func(memory int64) error {
		clock.Stop()
		left -= time.Since(since)
		defer func() {
			since = time.Now()
			clock.Reset(left)
		}()
		return a.reserve(ctx, lease, min(memory, a.options.JobMemory))
	})
	if err != nil && errors.Is(context.Cause(ctx), errTimeout) {
		f := fault.New(voxkilnv1.ReasonTimeout, "upload a smaller source, or raise the workers' --job-timeout",
			"the job was stopped after %v, in the stage %q", a.options.Timeout, a.stage)
		f.Limit = new(a.options.Timeout.Seconds())
		return outcome{failure: f}, nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		a.logger.Error("the job's process crashed", "job", a.job.Id, "exit", exit, "stderr", string(stderr))
		return outcome{failure: crashFailure(exit, string(stderr), a.options.JobMemory)}, nil
	}
	if err != nil {
		return outcome{}, fmt.Errorf("run the job's process: %w", err)
	}
	o, err := readResult(dir.Dir)
	if err != nil {
		return outcome{}, fmt.Errorf("read the job's result: %w", err)
	}
	return o, nil
}

// reserve changes the job's share of the worker's memory, and shows it as waiting if it has to.
func (a *attempt) reserve(ctx context.Context, l *lease, bytes int64) error {
	return l.resize(ctx, bytes, func() { a.report(ctx, stageWait, 0) }, func() { a.report(ctx, stageFetch, 0) })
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
// The child waits for admit, once it knows how much memory it needs.
func (a *attempt) converse(ctx context.Context, cmd *exec.Cmd, request exchange.Request, admit func(memory int64) error) error {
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
			if admit(p.Memory) == nil {
				_, _ = io.WriteString(stdin, "true\n")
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

// outOfMemory matches the last words of the runtime, with cgo and the race detector too.
var outOfMemory = regexp.MustCompile(`(?m)^(runtime|fatal error|==\d+==).*` +
	`(out of memory|cannot allocate memory|failed to allocate|errno=12|pthread_create failed)`)

// crashFailure explains a child's death. Go exits with 2 both for a panic and
// for exhausted memory, so only the text tells them apart.
func crashFailure(exit *exec.ExitError, stderr string, memory int64) *voxkilnv1.Failure {
	const moreMemory = "upload a smaller source, or give the workers more memory and raise their --job-memory"
	if outOfMemory.MatchString(stderr) {
		allowed := humanize.IBytes(uint64(memory))
		f := fault.New(voxkilnv1.ReasonOutOfMemory, moreMemory, "the job's process ran out of memory, of which it may use %s", allowed)
		f.Limit = new(float64(memory))
		return f
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() && status.Signal() == syscall.SIGKILL {
		const killed = "the job's process was killed, most likely by the system for lack of memory"
		return fault.New(voxkilnv1.ReasonOutOfMemory, moreMemory, killed)
	}
	cause := exit.Error()
	if first, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n"); first != "" {
		cause += fmt.Sprintf(", %.200q", first)
	}
	return fault.New(voxkilnv1.ReasonInternal, "report it with the source and the worker's log", "the job's process crashed (%s)", cause)
}

// A headBuffer keeps the start of what is written, where a crash names its cause.
type headBuffer []byte

func (b *headBuffer) Write(p []byte) (int, error) {
	const most = 8 << 10
	*b = append(*b, p[:min(len(p), most-len(*b))]...)
	return len(p), nil
}
