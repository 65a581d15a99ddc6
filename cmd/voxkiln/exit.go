package main

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/voxkiln/voxkiln/internal/outdir"
	"github.com/voxkiln/voxkiln/pipeline"
	voxkilnv1 "github.com/voxkiln/voxkiln/proto/voxkiln/v1"
)

const (
	exitDone        = 0
	exitRefused     = 1
	exitUsage       = 2
	exitEnvironment = 3
)

// An exitError gives an error its exit code. With no cause, it has been printed already.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.code)
	}
	return e.cause.Error()
}

func (e *exitError) Unwrap() error { return e.cause }

func usagef(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

func refusedf(format string, args ...any) error {
	return &exitError{exitRefused, fmt.Errorf(format, args...)}
}

// exitWith ends a command whose errors have all been printed.
func exitWith(code int) error {
	if code == exitDone {
		return nil
	}
	return &exitError{code: code}
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.code
	}
	if _, ok := errors.AsType[*pipeline.RecipeError](err); ok || errors.Is(err, outdir.ErrForeign) {
		return exitUsage
	}
	if _, ok := errors.AsType[*outdir.ConflictError](err); ok {
		return exitUsage
	}
	if failure, ok := errors.AsType[*voxkilnv1.Failure](err); ok {
		if failure.Reason != voxkilnv1.ReasonInternal && failure.Reason != voxkilnv1.ReasonWorkerLost {
			return exitRefused
		}
	}
	wrongUsage := []codes.Code{codes.InvalidArgument, codes.NotFound, codes.Unauthenticated, codes.PermissionDenied}
	if slices.Contains(wrongUsage, status.Code(err)) {
		return exitUsage
	}
	return exitEnvironment
}

// worse returns whichever has the higher exit code.
func worse(a, b error) error {
	if a == nil || b != nil && exitCode(b) > exitCode(a) {
		return b
	}
	return a
}
