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
	"strings"
	"syscall"

	"github.com/voxkiln/voxkiln/internal/fault"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

// inheritedVariables are all of the environment that a child gets, so that no
// credential reaches the process that parses uploads.
var inheritedVariables = []string{"GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GOCOVERDIR", "SYSTEMROOT"}

// spawn runs the job in a child process, which it kills if ctx ends.
func (a *attempt) spawn(ctx context.Context, dir *scratch) (outcome, error) {
	recipe, err := voxkilnv1.EncodeJSON(a.job.Resolved)
	if err != nil {
		return outcome{}, err
	}
	var stderr headBuffer
	cmd := exec.CommandContext(ctx, a.options.Command[0], a.options.Command[1:]...)
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = childEnvironment(), &stderr, childAttributes()
	err = a.converse(cmd, childRequest{
		Dir: dir.path, Kind: a.job.Kind, Asset: a.job.Asset, Filename: a.job.Filename,
		Recipe: recipe, Limits: a.options.Limits,
	})
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		a.logger.Error("the job's process crashed", "job", a.job.Id, "exit", exit, "stderr", string(stderr))
		return outcome{failure: crashFailure(exit, string(stderr))}, nil
	}
	if err != nil {
		return outcome{}, fmt.Errorf("run the job's process: %w", err)
	}
	o, err := readResult(dir.path)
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
func (a *attempt) converse(cmd *exec.Cmd, request childRequest) error {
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
	_ = json.NewEncoder(stdin).Encode(request) // If the child is gone, Wait says why.
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var p childProgress
		if json.Unmarshal(lines.Bytes(), &p) == nil {
			a.report(p.Stage, pipelineStart+(pipelineEnd-pipelineStart)*min(p.Done, 1))
		}
	}
	_, _ = io.Copy(io.Discard, stdout) // An overlong line must not block the child.
	return cmd.Wait()
}

func readResult(dir string) (outcome, error) {
	data, err := os.ReadFile(resultPath(dir))
	if err != nil {
		return outcome{}, err
	}
	result := &voxkilnv1.Job{}
	if err := voxkilnv1.DecodeJSON(data, result); err != nil {
		return outcome{}, err
	}
	o := outcome{manifest: result.Manifest, report: result.Report, failure: result.Failure}
	if o == (outcome{}) {
		return o, errors.New("it is empty")
	}
	return o, nil
}

// crashFailure explains a child's death. Go exits with 2 both for a panic and
// for exhausted memory, so only the text tells them apart.
func crashFailure(exit *exec.ExitError, stderr string) *voxkilnv1.Failure {
	const moreMemory = "give the workers more memory, or upload a smaller source"
	if strings.Contains(stderr, "runtime: out of memory") || strings.Contains(stderr, "fatal error: out of memory") ||
		strings.Contains(stderr, "runtime: cannot allocate memory") {
		return fault.New(voxkilnv1.ReasonOutOfMemory, moreMemory, "the job's process ran out of memory")
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() && status.Signal() == syscall.SIGKILL {
		return fault.New(voxkilnv1.ReasonOutOfMemory, moreMemory, "the job's process was killed, most likely by the system for lack of memory")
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
